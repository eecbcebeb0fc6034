#include "modules/parts/levels.hpp"

#include <algorithm>

#include "modules/parts/dense_kernels.hpp"

namespace tapline {

void TargetLevels::copy_to(Levels& levels) const {
  levels.resize(size());
  std::fill(std::ranges::copy(pixels_, levels.begin()).out, levels.end(), 0);
  levels.back() = (*this)[flag_];
}

FrameId round_levels(FrameStore& frames, std::span<const double> levels, unsigned shades) {
  if (levels.back() > half_level) return no_frame;
  std::vector<std::uint8_t> pixels(frames.pixels());
  kernels::round_to_shades(pixels, levels.data(), shades);
  return frames.intern_temporary(pixels);
}

}  // namespace tapline
