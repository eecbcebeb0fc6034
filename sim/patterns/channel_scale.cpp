#include "sim/patterns/channel_scale.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>

namespace tapline {
namespace {

/// What the commonest values must get. They count as flattened with fewer.
constexpr double least_levels_of_crowd = 8;

template <typename Order>
double ranked(std::vector<double>& values, std::size_t rank, Order order) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(rank);
  // Near an end, a heap rejects nearly every value with one comparison.
  if (rank < values.size() / 100) {
    std::partial_sort(values.begin(), place + 1, values.end(), order);
  } else {
    std::nth_element(values.begin(), place, values.end(), order);
  }
  return *place;
}

/// The span of all but `count` values at each end. Reorders the values.
Scale inner_span(std::vector<double>& values, std::size_t count) {
  return {ranked(values, count, std::less{}), ranked(values, count, std::greater{})};
}

/// The shortest span that holds a quarter of the values. Sorts them.
Scale narrowest_quarter(std::vector<double>& values) {
  std::ranges::sort(values);
  Scale best{values.front(), values.back()};
  for (std::size_t first = 0, last = values.size() / 4; last < values.size(); ++first, ++last) {
    if (values[last] - values[first] < best.high - best.low) best = {values[first], values[last]};
  }
  return best;
}

void keep_within(Scale span, std::vector<double>& values) {
  std::erase_if(values, [&](double value) { return !span.holds(value); });
}

/// The least and the greatest distinct values, in order.
std::vector<double> distinct_ends(const std::vector<double>& values) {
  constexpr std::ptrdiff_t per_end = 32;
  std::vector<double> ends;
  for (const double value : values) {
    if (std::ssize(ends) == 2 * per_end && value >= ends[per_end - 1] && value <= ends[per_end]) continue;
    const auto place = std::ranges::lower_bound(ends, value);
    if (place == ends.end() || *place != value) ends.insert(place, value);
    if (std::ssize(ends) > 2 * per_end) ends.erase(ends.begin() + per_end);
  }
  return ends;
}

/// Drops the fewest values from the ends such that the rest is flattened, and has more distinct values than
/// pixel levels. Drops none if that is impossible.
std::span<const double> without_strays(std::span<const double> ends) {
  constexpr double flattened_levels = 16;
  constexpr std::size_t most_per_end = 8;
  const double step = Scale{ends.front(), ends.back()}.step();
  for (std::size_t strays = 1; 2 * strays < ends.size(); ++strays) {
    for (std::size_t below = 0; below <= strays; ++below) {
      if (std::max(below, strays - below) > most_per_end) continue;
      const std::span rest = ends.subspan(below, ends.size() - strays);
      const double levels = (rest.back() - rest.front()) / step;
      if (levels < std::min(flattened_levels, static_cast<double>(rest.size() - 1))) return rest;
    }
  }
  return ends;
}

/// Codes such as -9999 for "no reading". Values that make up much of the channel are not such codes.
void drop_strays(std::vector<double>& values) {
  constexpr std::size_t least_count = 10;
  if (values.size() < least_count) return;
  const std::vector<double> ends = distinct_ends(values);
  // Repeated, since -9999 stands out only after 1e20 has been dropped.
  std::span<const double> rest = ends;
  while (without_strays(rest).size() < rest.size()) rest = without_strays(rest);
  if (rest.size() == ends.size()) return;
  const Scale span{rest.front(), rest.back()};
  const auto others = std::ranges::count_if(values, [&](double value) { return span.holds(value); });
  if (10 * others >= 9 * std::ssize(values)) keep_within(span, values);
}

/// Spikes: values among the outer 0.5% that lie further from the rest than the rest is wide.
void drop_spikes(std::vector<double>& values) {
  constexpr std::size_t least_count = 20;
  if (values.size() < least_count) return;
  const Scale rest = inner_span(values, std::max<std::size_t>(values.size() / 200, 1));
  const double width = rest.high - rest.low;
  if (width > 0) keep_within({rest.low - width, rest.high + width}, values);
}

/// Whether the labels explain three quarters of the variance in how far the recordings go beyond a fence.
template <typename Beyond>
bool tells_labels_apart(std::span<const Peaks> peaks, Beyond beyond) {
  std::vector<std::vector<double>> by_label(std::ranges::max(peaks, {}, &Peaks::label).label + 1);
  std::vector<double> all;
  for (const Peaks& each : peaks)
    by_label[each.label].push_back(all.emplace_back(std::max(beyond(each), 0.0)));
  const auto squares = [](const std::vector<double>& values) {
    const double mean =
        std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    double sum = 0;
    for (const double value : values) sum += (value - mean) * (value - mean);
    return sum;
  };
  double within = 0;
  for (const std::vector<double>& values : by_label) within += squares(values);
  const double total = squares(all) / static_cast<double>(all.size() - 1);
  const std::size_t repeats = all.size() - by_label.size();
  std::erase(all, 0.0);
  // Without repeats, one value that several labels share may as well be a code for "no reading".
  if ((repeats < 2 ? std::set(all.begin(), all.end()).size() : all.size()) < 2) return false;
  return 4 * within / static_cast<double>(std::max<std::size_t>(repeats, 1)) < total;
}

/// Widens the scale to rare values that tell the labels apart, and bends it only as far as the others need.
bool widen_to_signal(Scale& scale, Scale whole, std::vector<double> in_order, std::span<const Peaks> peaks) {
  keep_within(scale, in_order);
  std::vector<double> values = in_order;
  const Scale crowd = inner_span(values, values.size() / 20);
  const double width = crowd.high - crowd.low;
  if (width == 0) return false;
  const bool below = tells_labels_apart(peaks, [&](Peaks each) { return crowd.low - 2 * width - each.low; });
  const bool above =
      tells_labels_apart(peaks, [&](Peaks each) { return each.high - crowd.high - 2 * width; });
  if (!below && !above) return false;
  scale = {below ? whole.low : scale.low, above ? whole.high : scale.high};
  if (is_white_noise(std::move(in_order))) return true;
  double knee = scale.high - scale.low;
  while (knee > width && scale.pixel(crowd.high) - scale.pixel(crowd.low) < least_levels_of_crowd) {
    scale.middle = std::midpoint(crowd.low, crowd.high);
    scale.knee = knee /= 2;
  }
  return true;
}

void curve_if_crowded(Scale& scale, std::vector<double>& values) {
  const Scale half = inner_span(values, values.size() / 4);
  const double width = half.high - half.low;
  if (width == 0 || width >= least_levels_of_crowd * scale.step()) return;
  const Scale crowd = narrowest_quarter(values);
  scale.middle = std::midpoint(crowd.low, crowd.high);
  // The floor keeps the faint noise of a channel at rest from taking most of the levels.
  scale.knee = std::max((crowd.high - crowd.low) / 2, scale.step() / 16);
}

/// A value so near that a tail would cost more levels than it saves just widens the scale.
void add_tails(Scale& scale, Scale whole) {
  const double near = (scale.high - scale.low) / 8;
  if (scale.low - whole.low > near) {
    scale.least = whole.low;
  } else {
    scale.low = whole.low;
  }
  if (whole.high - scale.high > near) {
    scale.greatest = whole.high;
  } else {
    scale.high = whole.high;
  }
}

Scale span_of_values(const std::vector<double>& values) {
  const auto [low, high] = std::ranges::minmax(values);
  return {low, high};
}

}  // namespace

bool is_white_noise(std::vector<double> values) {
  constexpr std::size_t least_count = 100;
  if (values.size() < least_count) return false;
  const auto count = static_cast<double>(values.size());
  const auto is_uncorrelated = [&] {
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    for (double& value : values) value -= mean;
    const double lagged = std::inner_product(values.begin() + 1, values.end(), values.begin(), 0.0);
    const double power = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    return std::abs(lagged) <= power * std::max(0.05, 4 / std::sqrt(count));
  };
  if (!is_uncorrelated()) return false;
  for (double& value : values) value = std::abs(value);
  return is_uncorrelated();
}

Scale channel_scale(std::vector<double> values, bool may_curve, std::span<const Peaks> peaks) {
  const Scale whole = span_of_values(values);
  // A channel that never changed keeps its value exactly, at pixel 0.
  if (whole.low == whole.high) return {whole.low, whole.low + std::max(std::abs(whole.low), 1.0)};
  std::vector<double> in_order = peaks.size() > 1 ? values : std::vector<double>{};
  drop_strays(values);
  drop_spikes(values);
  Scale scale = span_of_values(values);
  if (scale.low == scale.high) return whole;
  Scale widened = scale;
  if (may_curve) curve_if_crowded(scale, values);
  if (widened != whole && peaks.size() > 1 && widen_to_signal(widened, whole, std::move(in_order), peaks))
    scale = widened;
  add_tails(scale, whole);
  return scale;
}

}  // namespace tapline
