#include "modules/frames/similarity.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modules/frames/sums.hpp"

namespace tapline {
namespace {

constexpr auto full_scale = static_cast<std::uint32_t>(Score::perfect);

Score scaled_ratio(__uint128_t part, __uint128_t whole) {
  return Score{static_cast<std::uint32_t>(part * full_scale / whole)};
}

Score squared_cosine(__uint128_t c, __uint128_t v, __uint128_t w) {
  return c == 0 ? Score::none : scaled_ratio(c * c, v * w);
}

Score score_from(Metric metric, std::size_t count, Sums x, Sums y, std::uint64_t products) {
  if (metric == Metric::cosine) return squared_cosine(products, x.squares, y.squares);
  if (metric == Metric::euclidean) {
    const std::uint64_t farthest = count * 255 * 255;
    return scaled_ratio(farthest - (x.squares + y.squares - 2 * products), farthest);
  }
  if (count * products <= x.pixels * y.pixels) return Score::none;
  return squared_cosine(count * products - x.pixels * y.pixels, count * x.squares - x.pixels * x.pixels,
                        count * y.squares - y.pixels * y.pixels);
}

}  // namespace

Fit fit_from(Metric metric, std::size_t count, Sums x, Sums y, std::uint64_t overlap) {
  if (metric != Metric::manhattan) return {score_from(metric, count, x, y, overlap)};
  const std::uint64_t farthest = count * 255;
  const std::uint64_t ink = x.pixels + y.pixels;
  const std::uint64_t distance = ink - 2 * overlap;
  // About twice the distance between unrelated frames with this sum of pixels.
  const std::uint64_t span = std::min({2 * ink, 4 * farthest - 2 * ink, farthest});
  return {2 * distance < span ? scaled_ratio(span - 2 * distance, span) : Score::none,
          static_cast<std::uint32_t>(distance)};
}

Score threshold_for(Metric metric, double similarity) {
  if (similarity >= 1) return Score::identical;
  // In 256ths, so that hardware tests it with a few additions.
  if (metric == Metric::manhattan)
    return Score{static_cast<std::uint32_t>(std::clamp(std::lround(similarity * 256), 1L, 255L)) << 16U};
  const double distance = 1 - similarity;
  const double share = metric == Metric::euclidean ? 1 - distance * distance : similarity * similarity;
  return Score{std::max(1U, static_cast<std::uint32_t>(share * full_scale))};
}

double similarity_of(Metric metric, Score score) {
  const double share = static_cast<double>(std::min(score, Score::perfect)) / full_scale;
  if (metric == Metric::manhattan) return share;
  return metric == Metric::euclidean ? 1 - std::sqrt(1 - share) : std::sqrt(share);
}

ParameterSpec metric_parameter() {
  return choice_parameter("similarity", {"pearson", "cosine", "euclidean", "manhattan"},
                          "How two frames are compared.");
}

Metric metric_of(const Parameters& parameters) {
  const std::string& name = parameters.choice("similarity");
  if (name == "pearson") return Metric::pearson;
  if (name == "cosine") return Metric::cosine;
  return name == "euclidean" ? Metric::euclidean : Metric::manhattan;
}

ParameterSpec threshold_parameter(std::string name, double fallback, std::string description) {
  return real_parameter(std::move(name), fallback, 0, 1, std::move(description));
}

Score threshold_of(const Parameters& parameters, std::string_view name) {
  return threshold_for(metric_of(parameters), parameters.real(name));
}

ParameterSpec recall_threshold_parameter(std::string description) {
  return free_on_load(threshold_parameter("recall_threshold", 0.5, std::move(description)));
}

}  // namespace tapline
