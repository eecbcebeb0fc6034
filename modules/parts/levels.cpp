#include "modules/parts/levels.hpp"

#include <algorithm>

namespace tapline {
namespace {

/// The nearest whole number from 0 to `top`, halves down. Not a number gives 0.
int nearest_whole(double value, int top) {
  const double within = value > 0 ? std::min<double>(value, top) : 0;
  return top - static_cast<int>(top + 0.5 - within);
}

}  // namespace

void Target::copy_to(Levels& levels, double gain) const {
  levels.resize(size());
  const auto rest =
      std::ranges::transform(pixels_, levels.begin(), [gain](int pixel) { return pixel * gain; });
  std::fill(rest.out, levels.end(), 0);
  levels.back() = (*this)[flag_];
}

std::vector<std::uint8_t> round_pixels(std::span<const double> levels, unsigned shades) {
  std::vector<std::uint8_t> pixels(levels.size() - 1);
  const auto round_each = [&](auto shade_of) {
    std::ranges::transform(levels.first(pixels.size()), pixels.begin(),
                           [&](double level) { return static_cast<std::uint8_t>(shade_of(level)); });
  };
  if (shades == 2) {
    round_each([](double level) { return level > half_level ? 255 : 0; });
  } else {
    const int top = static_cast<int>(shades) - 1;
    const double gap = full_level / top;
    round_each([=](double level) { return nearest_whole(nearest_whole(level / gap, top) * gap, 255); });
  }
  return pixels;
}

FrameId round_levels(FrameStore& frames, std::span<const double> levels, unsigned shades) {
  return levels.back() > half_level ? no_frame : frames.intern(round_pixels(levels, shades));
}

}  // namespace tapline
