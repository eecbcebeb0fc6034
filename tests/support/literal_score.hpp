#pragma once

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "modules/core/frame.hpp"
#include "modules/frames/similarity.hpp"

namespace tapline {

/// The sum of the pixels' differences.
inline std::int64_t distance_of(Pixels x, Pixels y) {
  std::int64_t distance = 0;
  for (std::size_t at = 0; at < x.size(); ++at) distance += std::abs(x[at] - y[at]);
  return distance;
}

/// The score as docs/timing.md defines it. It shares no code with the product's.
inline Score score_of(Metric metric, Pixels x, Pixels y) {
  if (std::ranges::equal(x, y)) return Score::identical;
  const auto n = static_cast<std::int64_t>(x.size());
  const auto scaled = [](__int128_t part, __int128_t whole) {
    return Score{static_cast<std::uint32_t>((part << 24U) / whole)};
  };
  if (metric == Metric::manhattan) {
    const std::int64_t m = 255 * n;
    const std::int64_t s = std::accumulate(x.begin(), x.end(), 0L) + std::accumulate(y.begin(), y.end(), 0L);
    const std::int64_t e = std::min({2 * s, 4 * m - 2 * s, m});
    return scaled(std::max<std::int64_t>(e - 2 * distance_of(x, y), 0), e);
  }
  const auto moment = [&](Pixels a, Pixels b) -> __int128_t {
    const std::uint8_t* left = a.data();
    const std::uint8_t* right = b.data();
    std::int64_t products = 0;
    std::int64_t sum_a = 0;
    std::int64_t sum_b = 0;
    for (std::int64_t at = 0; at < n; ++at) {
      products += std::int64_t{left[at]} * right[at];
      sum_a += left[at];
      sum_b += right[at];
    }
    return metric == Metric::pearson ? n * products - sum_a * sum_b : products;
  };
  const __int128_t c = moment(x, y);
  const __int128_t v = moment(x, x);
  const __int128_t w = moment(y, y);
  const std::int64_t farthest = n * 255 * 255;
  if (metric == Metric::euclidean) return scaled(farthest - (v + w - 2 * c), farthest);
  return c > 0 ? scaled(c * c, v * w) : Score::none;
}

}  // namespace tapline
