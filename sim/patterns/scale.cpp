#include "sim/patterns/scale.hpp"

#include <cmath>
#include <numeric>

#include "sim/patterns/numbers.hpp"

namespace tapline {
namespace {

/// The span of all but `count` values at each end. Reorders the values.
Scale inner_span(std::vector<double>& values, std::size_t count) {
  const auto ranked = [&](std::size_t rank) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
    return values[rank];
  };
  return {ranked(count), ranked(values.size() - 1 - count)};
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
  std::erase_if(values, [=](double value) { return !span.holds(value); });
}

/// Codes such as -9999 for "no reading". Values that make up much of the channel are not such codes.
void drop_error_codes(std::vector<double>& values) {
  OutlierFinder finder;
  finder.add(values);
  const auto outlier = finder.find();
  if (!outlier) return;
  const auto others =
      std::ranges::count_if(values, [&](double value) { return outlier->others.holds(value); });
  if (10 * others >= 9 * std::ssize(values)) keep_within(outlier->others, values);
}

/// Spikes: values among the outer 0.5% that lie further from the rest than the rest is wide.
void drop_spikes(std::vector<double>& values) {
  constexpr std::size_t least_count = 20;
  if (values.size() < least_count) return;
  const Scale rest = inner_span(values, std::max<std::size_t>(values.size() / 200, 1));
  const double width = rest.high - rest.low;
  if (width > 0) keep_within({rest.low - width, rest.high + width}, values);
}

}  // namespace

double Scale::curve(double number) const { return std::asinh((number - middle) / knee); }

double Scale::curved_value(double pixel) const {
  return middle + knee * std::sinh(Scale{curve(low), curve(high)}.value(pixel));
}

Scale channel_scale(std::vector<double> values, bool may_curve) {
  drop_error_codes(values);
  drop_spikes(values);
  const auto [low, high] = std::ranges::minmax(values);
  // A channel that never changed keeps its value exactly, at pixel 0.
  if (low == high) return {low, low + std::max(std::abs(low), 1.0)};
  Scale scale{low, high};
  if (!may_curve) return scale;
  constexpr double least_levels_of_middle_half = 8;
  const Scale half = inner_span(values, values.size() / 4);
  const double width = half.high - half.low;
  if (width == 0 || width >= least_levels_of_middle_half * scale.step()) return scale;
  const Scale crowd = narrowest_quarter(values);
  scale.middle = std::midpoint(crowd.low, crowd.high);
  // The floor keeps the faint noise of a channel at rest from taking most of the levels.
  scale.knee = std::max((crowd.high - crowd.low) / 2, scale.step() / 16);
  return scale;
}

}  // namespace tapline
