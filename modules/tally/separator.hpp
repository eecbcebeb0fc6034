#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "modules/core/random.hpp"

namespace tapline::tally {

/// A linear support vector machine with squared losses, solved by coordinate descent on its dual (Hsieh and
/// others, 2008). It aims at 1 or more for a positive point, and -1 or less for a negative one. Unlike a
/// regression, it spends nothing on the points that are past their aim, as nearly all of a stream is.
class Separator {
 public:
  struct Point {
    std::vector<std::int8_t> features;  ///< A multiple of `feature_multiple`.
    bool is_positive = false;
    std::size_t step = 0;  ///< Where it came from.
    float importance = 1;
    float square = 0;  ///< Of its features.
    float dual = 0;
  };

  /// `typical_square` is the usual sum of a point's squared features.
  Separator(std::size_t features, float typical_square) : weights_(features), unit_(typical_square) {}

  void add(Point point);
  /// Goes on from the last solution.
  void solve(Random& random);
  /// Forgets the negative points that do not affect the solution.
  void drop_easy_negatives();

  std::span<const Point> points() const { return points_; }
  std::span<const float> weights() const { return weights_; }
  float bias() const { return bias_; }

 private:
  std::vector<Point> points_;
  std::vector<float> weights_;
  float bias_ = 0;
  float unit_;
};

}  // namespace tapline::tally
