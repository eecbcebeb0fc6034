#include "sim/output/thumbnail.hpp"

#include <algorithm>
#include <cmath>

#include "modules/core/units.hpp"

namespace tapline {

Thumbnail thumbnail_of(Pixels pixels, Shape shape, std::size_t longest_side) {
  constexpr std::size_t longest_row = 16;
  if (shape.height == 1 && shape.width > longest_row) {
    const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(shape.width))));
    shape = {side, ceil_div(shape.width, side)};
  }
  const std::size_t scale = ceil_div(std::max(shape.width, shape.height), longest_side);
  const Shape small{ceil_div(shape.width, scale), ceil_div(shape.height, scale)};
  if (scale == 1 && pixels.size() == small.pixels()) return {small, {pixels.begin(), pixels.end()}};
  std::vector<std::size_t> sums(small.pixels());
  std::vector<std::size_t> counts(small.pixels());
  for (std::size_t at = 0; at < pixels.size(); ++at) {
    const std::size_t cell = at / shape.width / scale * small.width + at % shape.width / scale;
    sums[cell] += pixels[at];
    ++counts[cell];
  }
  Thumbnail thumbnail{small, std::vector<std::uint8_t>(small.pixels())};
  std::ranges::transform(sums, counts, thumbnail.pixels.begin(), [](std::size_t sum, std::size_t count) {
    return static_cast<std::uint8_t>(count == 0 ? 0 : sum / count);
  });
  return thumbnail;
}

}  // namespace tapline
