#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>

namespace tapline {

/// A shorter series shows neither a trend nor how to forecast it.
constexpr std::size_t least_series_frames = 48;

/// Finds a trend in a series, by comparing its two halves.
class Drift {
 public:
  explicit Drift(std::size_t count) : count_(count) {}

  /// Takes the `count` values in their order.
  void add(double value) {
    Half& half = halves_[2 * added_++ < count_ ? 0 : 1];
    half = {std::min(half.low, value), std::max(half.high, value), half.sum + value, half.count + 1};
  }

  /// How far the series would rise if it went on for as long again. It is negative for a fall, and 0 unless
  /// the later half has both shifted and reached new values.
  double next() const {
    if (added_ < least_series_frames) return 0;
    const auto& [early, late] = halves_;
    const double span = std::max(early.high, late.high) - std::min(early.low, late.low);
    const double shift = late.sum / late.count - early.sum / early.count;
    const double reach = shift > 0 ? late.high - early.high : early.low - late.low;
    if (std::abs(shift) <= span / 16 || reach <= span / 32) return 0;
    return std::copysign(2 * std::max(std::abs(shift), reach), shift);
  }

 private:
  struct Half {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();
    double sum = 0;
    double count = 0;
  };

  std::size_t count_;
  std::size_t added_ = 0;
  std::array<Half, 2> halves_{};
};

}  // namespace tapline
