#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace tapline {

/// How the numbers of a data file become pixels: `low` becomes 0, and `high`, which is greater, 255.
struct Scale {
  double low = 0;
  double high = 255;
  /// Unless `knee` is 0, pixels follow asinh((number - middle) / knee): even steps near the middle, and
  /// logarithmic ones far from it.
  double middle = 0;
  double knee = 0;

  bool operator==(const Scale&) const = default;
  bool is_identity() const { return *this == Scale{}; }
  bool is_curved() const { return knee > 0; }
  bool holds(double number) const { return number >= low && number <= high; }

  /// The nearest pixel. A number beyond the scale is clipped.
  std::uint8_t pixel(double number) const {
    const double from = transformed(low);
    const double level =
        (transformed(std::clamp(number, low, high)) - from) * 255 / (transformed(high) - from);
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround costs a call per pixel
    return static_cast<std::uint8_t>(level + 0.5);
  }
  /// The mean difference between neighbouring pixel levels, in the data's units.
  double step() const { return (high - low) / 255; }
  /// The number that a pixel stands for.
  double value(double pixel) const { return is_curved() ? curved_value(pixel) : low + pixel * step(); }

 private:
  double transformed(double number) const { return is_curved() ? curve(number) : number; }
  double curve(double number) const;
  double curved_value(double pixel) const;
};

/// A scale for each pixel of a frame, or one for all. Empty if the frames did not come from a file.
using Scales = std::vector<Scale>;

inline Scale scale_of(const Scales& scales, std::size_t pixel) {
  return scales.empty() ? Scale{} : scales[scales.size() == 1 ? 0 : pixel];
}

/// The scale of one channel: from its least value to its greatest, without outliers. With `may_curve`, the
/// scale is curved if a straight one would leave most values only a few levels. docs/recordings.md has the
/// rules.
Scale channel_scale(std::vector<double> values, bool may_curve);

}  // namespace tapline
