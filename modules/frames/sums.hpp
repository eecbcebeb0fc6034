#pragma once

#include <cstddef>
#include <cstdint>

#include "modules/frames/similarity.hpp"

namespace tapline {

/// All that a score needs of one frame alone.
struct Sums {
  std::uint64_t pixels = 0;
  std::uint64_t squares = 0;

  /// x (255 - x) is never negative, so its sum is 0 only if every pixel is 0 or 255.
  bool binary() const { return squares == 255 * pixels; }
};

/// The fit of two unequal frames of `count` pixels. Their `overlap` is the sum of min(x, y) under
/// `manhattan`, and otherwise the sum of x times y.
Fit fit_from(Metric metric, std::size_t count, Sums x, Sums y, std::uint64_t overlap);

}  // namespace tapline
