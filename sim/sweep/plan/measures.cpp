#include "sim/sweep/plan/measures.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace tapline::sweeps {

double without_float_noise(double number) {
  if (std::isnan(number) || number == std::floor(number)) return number;
  const std::string digits = fmt::format("{:.12g}", number);
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

Measurements at_clock(Measurements values, double megahertz) {
  const double gain = megahertz / values[clock_measure];
  values[clock_measure] = megahertz;
  values[rate_measure] *= gain;
  values[measure_named("time_ns")] /= gain;
  values[measure_named("worst_step_ns")] /= gain;
  return values;
}

}  // namespace tapline::sweeps
