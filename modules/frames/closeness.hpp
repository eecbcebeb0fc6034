#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "modules/frames/search_kernels.hpp"
#include "modules/frames/sums.hpp"

namespace tapline {

/// For one query, every metric ranks rows by `scale * overlap - weight * offset`, where `scale` and `offset`
/// depend on the row alone. Floats hold this *closeness* with every rounding in the row's favour, so a row
/// below `least_for(bar)` is certain to miss that bar, and needs no exact score.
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
  /// Whether the frame scores 0 against all but its equal.
  bool matches_nothing() const { return !is_distance() && spread_ == 0; }

  // Of a row.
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

  // Of a query.
  float weight() const { return is_distance() ? 1 : static_cast<float>(sum_); }
  float least_for(Bar bar) const {
    const double exact = exact_least_for(bar);
    return static_cast<float>(exact - std::abs(exact) * margin);
  }

  /// Under `manhattan` the distance that a threshold allows depends on the row's ink, which is its offset.
  kernels::Cutoff cutoff_for(Score threshold) const {
    if (metric_ != Metric::manhattan) return {};
    const double slope = 1 - similarity_of(metric_, threshold);
    const double both_full = 2 * 255 * pixels_;
    const double start = sum_ - 4 * margin * both_full;
    return {static_cast<float>(start - slope * sum_), static_cast<float>(start - slope * (both_full - sum_)),
            static_cast<float>(slope)};
  }

 private:
  /// Sixteen roundings of a float. No term goes through more than six.
  static constexpr double margin = 0x1p-20;

  bool is_distance() const { return metric_ == Metric::euclidean || metric_ == Metric::manhattan; }

  double exact_least_for(Bar bar) const {
    const double share = static_cast<double>(bar.score) / static_cast<double>(Score::perfect);
    if (metric_ == Metric::euclidean) return spread_ - 255 * 255 * pixels_ * (1 - share) - 0.5;
    if (metric_ != Metric::manhattan) return std::sqrt(share * spread_);
    // A row at distance D has at most D more ink than the query, or D less, which limits the E of its score.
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
