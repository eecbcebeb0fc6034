#pragma once

#include <cstdint>
#include <vector>

#include "modules/core/random.hpp"
#include "modules/frames/frame_store.hpp"
#include "sim/experiment/script.hpp"

namespace tapline {

/// Makes noisy copies of the frames of one store.
class NoiseMaker {
 public:
  explicit NoiseMaker(FrameStore& frames) : frames_(frames) {}

  /// Moves active pixels, then inverts pixels. A gap stays a gap.
  FrameId spoil(FrameId frame, const Noise& noise, Random random);

 private:
  void move(std::uint64_t count, Random& random);
  void invert(Pixels clean, std::uint64_t count, Random& random);

  FrameStore& frames_;
  std::vector<std::uint8_t> pixels_;
  std::vector<std::uint8_t> moved_;
};

}  // namespace tapline
