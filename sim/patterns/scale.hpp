#pragma once

#include <algorithm>
#include <cstdint>

namespace tapline {

/// How the numbers of a data file become pixels: `low` becomes 0, and `high`, which is greater, 255.
struct Scale {
  double low = 0;
  double high = 255;

  bool operator==(const Scale&) const = default;
  bool is_identity() const { return *this == Scale{}; }
  bool holds(double number) const { return number >= low && number <= high; }

  /// The nearest pixel. A number beyond the scale is clipped.
  std::uint8_t pixel(double number) const {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround costs a call a pixel
    return static_cast<std::uint8_t>((std::clamp(number, low, high) - low) * 255 / (high - low) + 0.5);
  }
  /// The difference between neighbouring pixel levels, in the data's units.
  double step() const { return (high - low) / 255; }
  /// The number that a pixel stands for.
  double value(double pixel) const { return low + pixel * step(); }
};

}  // namespace tapline
