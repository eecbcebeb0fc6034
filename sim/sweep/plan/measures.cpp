#include "sim/sweep/plan/measures.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

namespace tapline::sweeps {

double without_float_noise(double number) {
  if (std::isnan(number) || number == std::floor(number)) return number;
  const std::string digits = fmt::format("{:.12g}", number);
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

}  // namespace tapline::sweeps
