#include "sim/text/numbers.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tapline {
namespace {

/// Each prefix stands for a thousand of the one before it.
std::string with_prefix(double value, std::initializer_list<std::string_view> prefixes) {
  const auto* prefix = prefixes.begin();
  for (; value >= 999.5 && prefix + 1 != prefixes.end(); ++prefix) value /= 1000;
  return fmt::format("{:.3g}{}", value, *prefix);
}

}  // namespace

std::string with_commas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string with_tenths(double number) {
  const auto tenths = static_cast<std::uint64_t>(std::llround(number * 10));
  return fmt::format("{}.{}", with_commas(tenths / 10), tenths % 10);
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string percent(std::uint64_t part, std::uint64_t whole) {
  if (whole == 0) return "-";
  if (part == 0 || part == whole) return part == 0 ? "0%" : "100%";
  const double share = 100 * static_cast<double>(part) / static_cast<double>(whole);
  if (share < 0.1 || share > 99.9) return share < 0.1 ? "<0.1%" : ">99.9%";
  return fmt::format("{:.1f}%", share);
}

std::string in_brief(std::uint64_t number) {
  return with_prefix(static_cast<double>(number), {"", " k", " M", " G", " T", " P", " E"});
}

std::string from_pico(double value, std::string_view unit) {
  return with_prefix(value, {" p", " n", " µ", " m", " ", " k", " M", " G"}).append(unit);
}

}  // namespace tapline
