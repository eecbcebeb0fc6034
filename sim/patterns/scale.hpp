#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace tapline {

/// How numbers become pixels: `low` becomes 0, and `high`, which is greater, 255, unless a tail takes the
/// levels at that end. docs/data.md has the formulas.
struct Scale {
  static constexpr double tail_levels = 16;

  double low = 0;
  double high = 255;
  /// Unless `knee` is 0, pixels follow asinh((number - middle) / knee): even steps near the middle, and
  /// logarithmic ones far from it.
  double middle = 0;
  double knee = 0;
  /// The far ends of the tails, which hold rare values beyond `low` and `high` in logarithmic steps.
  std::optional<double> least{};
  std::optional<double> greatest{};

  bool operator==(const Scale&) const = default;
  bool is_identity() const { return *this == Scale{}; }
  bool is_curved() const { return knee > 0; }
  bool is_straight() const { return !is_curved() && !least && !greatest; }
  double lowest() const { return least.value_or(low); }
  double highest() const { return greatest.value_or(high); }
  bool holds(double number) const { return number >= lowest() && number <= highest(); }

  /// Whether its ends are in order, and every pixel stands for a finite number.
  bool is_usable() const;

  /// The nearest pixel. A number beyond the scale is clipped.
  std::uint8_t pixel(double number) const {
    const double level =
        is_straight() ? (std::clamp(number, low, high) - low) * 255 / (high - low) : bent_level(number);
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround costs a call per pixel
    return static_cast<std::uint8_t>(level + 0.5);
  }
  /// The difference between neighbouring levels of a straight scale, in the data's units.
  double step() const { return (high - low) / 255; }
  /// The number that a pixel stands for.
  double value(double pixel) const { return is_straight() ? low + pixel * step() : bent_value(pixel); }

 private:
  double level_of_low() const { return least ? tail_levels : 0; }
  double level_of_high() const { return greatest ? 255 - tail_levels : 255; }
  double curve(double number) const;
  double tail(double distance) const;
  double bent_level(double number) const;
  double bent_value(double pixel) const;
};

/// A scale for each pixel of a frame, or one for all. Empty if the frames did not come from numbers.
using Scales = std::vector<Scale>;

inline Scale scale_of(const Scales& scales, std::size_t pixel) {
  return scales.empty() ? Scale{} : scales[scales.size() == 1 ? 0 : pixel];
}

// In these three, `values` are whole frames, and `scales` is not empty.
/// Replaces `pixels` with those of the values.
void scale_values(const Scales& scales, std::span<const double> values, std::vector<std::uint8_t>& pixels);
/// The position of the first value, at `from` or later, that its scale does not hold; or else their count.
std::size_t next_clipped(const Scales& scales, std::span<const double> values, std::size_t from = 0);
/// What clipping has hidden of the values, as novelty. It is 0 if none is clipped.
double clipped_novelty(const Scales& scales, std::span<const double> values);

}  // namespace tapline
