#pragma once

#include <cstdint>
#include <vector>

#include "modules/core/random.hpp"
#include "modules/frames/frame_store.hpp"
#include "sim/experiment/script.hpp"

namespace tapline {

/// What a stream of random numbers is for. Memories rely on these values to draw a lesson's noise again.
enum class Draw : std::uint8_t { cs_noise, us_noise, hold, gap, sample };

/// `key` is a script entry's.
inline Random random_for(std::uint64_t key, Draw draw, std::uint64_t trial, std::uint64_t position) {
  return {key, static_cast<std::uint64_t>(draw), trial, position};
}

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
