#include "modules/tally/separator.hpp"

#include <algorithm>
#include <utility>

#include "modules/core/heartbeat.hpp"
#include "modules/tally/stream_kernels.hpp"

namespace tapline::tally {

void Separator::add(Point point) {
  std::vector<float> values(point.features.size());
  add_features(point.features, 1, values.data());
  point.square = weighted_features(point.features, values.data());
  points_.push_back(std::move(point));
}

void Separator::solve(Random& random) {
  constexpr std::size_t passes = 4;
  for (std::size_t pass = 0; pass < passes; ++pass) {
    for (std::size_t at = 1; at < points_.size(); ++at) std::swap(points_[at], points_[random.below(at + 1)]);
    for (Point& point : points_) {
      const float sign = point.is_positive ? 1 : -1;
      const float slack = unit_ / point.importance;
      const float margin = sign * (weighted_features(point.features, weights_.data()) + bias_);
      // The bias is the weight of one more feature, whose square is `unit_`.
      const float step = (1 - margin - slack * point.dual) / (point.square + unit_ + slack);
      const float change = std::max(step, -point.dual);
      if (change == 0) continue;
      point.dual += change;
      add_features(point.features, sign * change, weights_.data());
      bias_ += sign * change * unit_;
    }
    heartbeat();
  }
}

void Separator::drop_easy_negatives() {
  std::erase_if(points_, [](const Point& point) { return !point.is_positive && point.dual == 0; });
}

}  // namespace tapline::tally
