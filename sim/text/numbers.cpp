#include "sim/text/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "modules/core/text.hpp"

namespace tapline {
namespace {

/// Each SI prefix is 1,000 times the one before it.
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

std::string with_three_digits(double number) {
  return number >= 100 ? with_commas(std::llround(number)) : fmt::format("{:.3g}", number);
}

std::string with_four_digits(double number) {
  const double size = std::abs(number);
  if (size < 1000 || size >= 1e15) return fmt::format("{:.4g}", number);
  return (number < 0 ? "-" : "") + with_commas(std::llround(size));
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

std::string abridged(const std::vector<std::string>& items, std::size_t unlisted) {
  const std::size_t shown = std::min(items.size(), abridged_items);
  const std::string text = joined({items.begin(), items.begin() + static_cast<std::ptrdiff_t>(shown)});
  const std::size_t more = items.size() - shown + unlisted;
  return more == 0 ? text : fmt::format("{} and {} more", text, more);
}

}  // namespace tapline
