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
    const double from = bent(low);
    const double level = (bent(std::clamp(number, low, high)) - from) * 255 / (bent(high) - from);
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround costs a call a pixel
    return static_cast<std::uint8_t>(level + 0.5);
  }
  /// The mean difference between neighbouring pixel levels, in the data's units.
  double step() const { return (high - low) / 255; }
  /// The number that a pixel stands for.
  double value(double pixel) const { return is_curved() ? curved_value(pixel) : low + pixel * step(); }

 private:
  double bent(double number) const { return is_curved() ? curve(number) : number; }
  double curve(double number) const;
  double curved_value(double pixel) const;
};

/// A scale for each pixel of a frame, or one for all. Empty if the frames did not come from a file.
using Scales = std::vector<Scale>;

inline Scale scale_of(const Scales& scales, std::size_t pixel) {
  return scales.empty() ? Scale{} : scales[scales.size() == 1 ? 0 : pixel];
}

/// The scale of one channel: from its least value to its greatest, but for outliers. With `may_curve`, one
/// that would leave most values only a few levels is curved. docs/recordings.md has the rules.
Scale channel_scale(std::vector<double> values, bool may_curve);

}  // namespace tapline
