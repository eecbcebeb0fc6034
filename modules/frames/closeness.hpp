#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "modules/frames/search_kernels.hpp"
#include "modules/frames/sums.hpp"

namespace tapline {

/// For one query, every metric ranks rows by their *closeness*, `scale * overlap - weight * offset`. The
/// overlap is defined at `fit_from`; `scale` and `offset` depend only on the row, and `weight` only on the
/// query. Closeness is worked out in floats, with every rounding in the row's favour. So a row below
/// `least_for(bar)` is certain to miss that bar, and needs no exact score.
class Closeness {
 public:
  Closeness(Metric metric, std::size_t pixels, Sums sums)
      : metric_(metric),
        pixels_(static_cast<double>(pixels)),
        sum_(static_cast<double>(sums.pixels)),
        spread_(static_cast<double>(
            metric == Metric::pearson ? pixels * sums.squares - sums.pixels * sums.pixels : sums.squares)) {}

  /// What the metric subtracts from each pixel, and the squared length of what is left.
  double centre() const { return metric_ == Metric::pearson ? sum_ / pixels_ : 0; }
  double energy() const { return metric_ == Metric::pearson ? spread_ / pixels_ : spread_; }
  /// Whether the frame scores 0 against every frame but an identical one.
  bool matches_nothing() const { return !is_distance() && spread_ == 0; }

  // If the frame is a row.
  double exact_scale() const {
    if (is_distance()) return 2;
    if (matches_nothing()) return 0;
    return (metric_ == Metric::pearson ? pixels_ : 1) / std::sqrt(spread_);
  }
  float scale() const { return static_cast<float>(exact_scale() * (1 + margin)); }
  float offset() const {
    if (metric_ == Metric::manhattan) return static_cast<float>(sum_ * (1 - margin));
    const double exact = metric_ == Metric::euclidean ? spread_ : centre() * exact_scale();
    return static_cast<float>(exact * (1 - margin));
  }

  // If the frame is a query.
  float weight() const { return is_distance() ? 1 : static_cast<float>(sum_); }
  float least_for(Bar bar) const {
    const double exact = exact_least_for(bar);
    return static_cast<float>(exact - std::abs(exact) * margin);
  }

  /// Under `manhattan`, the distance that a threshold allows depends on the sum of the row's pixels, which is
  /// also its offset.
  kernels::Cutoff cutoff_for(Score threshold) const {
    if (metric_ != Metric::manhattan) return {};
    const double slope = 1 - similarity_of(metric_, threshold);
    const double both_full = 2 * 255 * pixels_;
    const double start = sum_ - 4 * margin * both_full;
    return {static_cast<float>(start - slope * sum_), static_cast<float>(start - slope * (both_full - sum_)),
            static_cast<float>(slope)};
  }

 private:
  /// The relative error of sixteen roundings of a float. No term is rounded more than six times.
  static constexpr double margin = 0x1p-20;

  bool is_distance() const { return metric_ == Metric::euclidean || metric_ == Metric::manhattan; }

  double exact_least_for(Bar bar) const {
    const double share = static_cast<double>(bar.score) / static_cast<double>(Score::perfect);
    if (metric_ == Metric::euclidean) return spread_ - 255 * 255 * pixels_ * (1 - share) - 0.5;
    if (metric_ != Metric::manhattan) return std::sqrt(share * spread_);
    // The pixels of a row at distance D add up to within D of the query's. That limits the E of its score, in
    // the terms of docs/timing.md.
    const double farthest = 255 * pixels_;
    const double reach = (1 - share) * std::min(farthest / 2, 2 * std::min(sum_, farthest - sum_) / share);
    return sum_ - std::min<double>(reach, bar.distance) - 0.5;
  }

  Metric metric_;
  double pixels_;
  double sum_;
  double spread_;  ///< The v of docs/timing.md.
};

}  // namespace tapline
