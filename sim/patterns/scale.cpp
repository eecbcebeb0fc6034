#include "sim/patterns/scale.hpp"

#include <cmath>

namespace tapline {

double Scale::curve(double number) const {
  return is_curved() ? std::asinh((number - middle) / knee) : number;
}

/// log(1 + distance / width), in a form that cannot overflow.
double Scale::tail(double distance) const { return std::log(high - low + distance) - std::log(high - low); }

bool Scale::is_usable() const {
  const auto is_finite_span = [](double from, double to) {
    return from < to && std::isfinite((to - from) * 255);
  };
  const auto is_tail = [this](double length) { return tail(length) > 0; };
  return is_finite_span(low, high) && is_finite_span(lowest(), highest()) &&
         is_finite_span(curve(low), curve(high)) && is_finite_span(value(0), value(255)) &&
         (!least || is_tail(low - *least)) && (!greatest || is_tail(*greatest - high));
}

double Scale::bent_level(double number) const {
  number = std::clamp(number, lowest(), highest());
  if (number < low) return tail_levels * (1 - tail(low - number) / tail(low - lowest()));
  if (number > high) return level_of_high() + tail_levels * tail(number - high) / tail(highest() - high);
  const double from = curve(low);
  return level_of_low() + (curve(number) - from) * (level_of_high() - level_of_low()) / (curve(high) - from);
}

double Scale::bent_value(double pixel) const {
  const auto distance = [this](double levels, double whole_tail) {
    return std::exp(std::log(high - low) + tail(whole_tail) * levels / tail_levels) - (high - low);
  };
  if (least && pixel < level_of_low())
    return pixel <= 0 ? *least : low - distance(level_of_low() - pixel, low - *least);
  if (greatest && pixel > level_of_high())
    return pixel >= 255 ? *greatest : high + distance(pixel - level_of_high(), *greatest - high);
  const double per_level = (curve(high) - curve(low)) / (level_of_high() - level_of_low());
  const double along = curve(low) + (pixel - level_of_low()) * per_level;
  return is_curved() ? middle + knee * std::sinh(along) : along;
}

void scale_values(const Scales& scales, std::span<const double> values, std::vector<std::uint8_t>& pixels) {
  pixels.resize(values.size());
  if (scales.size() == 1 && scales.front().is_straight()) {
    // A copy that is plainly straight lets the compiler use vectors.
    const Scale scale{scales.front().low, scales.front().high};
    std::ranges::transform(values, pixels.begin(), [&](double value) { return scale.pixel(value); });
    return;
  }
  for (std::size_t at = 0; at < values.size();) {
    for (const Scale& scale : scales) {
      pixels[at] = scale.pixel(values[at]);
      ++at;
    }
  }
}

std::size_t next_clipped(const Scales& scales, std::span<const double> values, std::size_t from) {
  if (scales.size() == 1) {
    const Scale ends{scales.front().lowest(), scales.front().highest()};
    while (from < values.size() && ends.holds(values[from])) ++from;
    return from;
  }
  for (std::size_t channel = from % scales.size(); from < values.size(); ++from) {
    if (!scales[channel].holds(values[from])) break;
    if (++channel == scales.size()) channel = 0;
  }
  return from;
}

double clipped_novelty(const Scales& scales, std::span<const double> values) {
  constexpr double levels_per_unit = 16;
  constexpr double most = 1e30;  // An answer keeps its novelty in a float.
  double sum = 0;
  for (std::size_t at = next_clipped(scales, values); at < values.size();
       at = next_clipped(scales, values, at + 1)) {
    const Scale& scale = scales[at % scales.size()];
    const double beyond = std::max(scale.lowest() - values[at], values[at] - scale.highest());
    if (beyond > 0) sum += std::pow(beyond / scale.step() / levels_per_unit, 2);  // Not for a gap's NaN.
  }
  return std::min(sum, most);
}

}  // namespace tapline
