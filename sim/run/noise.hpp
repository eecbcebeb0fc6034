#pragma once

#include <cstdint>
#include <vector>

#include "modules/core/random.hpp"
#include "modules/frames/frame_store.hpp"
#include "sim/experiment/script.hpp"

namespace tapline {

/// What a stream of random numbers is for. Saved memories rely on these values to draw the noise of what they
/// learned again.
enum class Draw : std::uint8_t { cs_noise, us_noise, hold, gap, sample, drop };

/// The random numbers for one frame of one trial. `key` identifies the script entry.
inline Random random_for(std::uint64_t key, Draw draw, std::uint64_t trial, std::uint64_t position) {
  return {key, static_cast<std::uint64_t>(draw), trial, position};
}

/// Makes noisy copies of the frames of one store.
class NoiseMaker {
 public:
  /// `width` is that of a frame; by default it is one row.
  explicit NoiseMaker(FrameStore& frames, std::size_t width = 0)
      : frames_(frames), width_(width == 0 ? frames.pixels() : width), height_(frames.pixels() / width_) {}

  /// Applies a shift, occlusion, gain and Gaussian noise, in the order of a real sensor. Then it moves active
  /// pixels, and inverts pixels. A gap stays a gap.
  FrameId add_noise(FrameId frame, const Noise& noise, Random random);

 private:
  void shift(Pixels clean, std::uint64_t most, Random& random);
  void occlude(double share, Random& random);
  void amplify(double gain, double deviation, Random& random);
  void move(std::uint64_t count, Random& random);
  void invert(Pixels clean, std::uint64_t count, Random& random);

  FrameStore& frames_;
  std::size_t width_;
  std::size_t height_;
  std::vector<std::uint8_t> pixels_;
  std::vector<std::uint8_t> uninverted_;
};

}  // namespace tapline
