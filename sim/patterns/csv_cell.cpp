#include "sim/patterns/csv_cell.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>

#include "sim/patterns/numbers.hpp"
#include "topologies/config/text.hpp"

namespace tapline {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

template <typename Number>
std::optional<double> parsed_whole_text(std::string_view text) {
  const std::optional<double> value = number_from<Number>(text);
  return value && std::abs(*value) <= largest_value ? value : std::nullopt;
}

/// A number with no grouping, as nearly all are.
std::optional<double> plain_number(std::string_view text, char decimal) {
  if (const auto value = parsed_whole_text<int>(text)) return value;
  if (decimal == '.') return parsed_whole_text<double>(text);
  const std::size_t comma = text.find(',');
  std::array<char, 32> copy{};
  if (comma == 0 || comma >= text.size() || text.size() > copy.size()) return std::nullopt;
  text.copy(copy.data(), text.size());
  copy[comma] = '.';
  return parsed_whole_text<double>({copy.data(), text.size()});
}

/// With plain spaces and minus signs, and no space around it.
std::string tidied(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, char>, 4> typeset{
      {{"\u00a0", ' '}, {"\u202f", ' '}, {"\u2212", '-'}, {"\u2019", '\''}}};
  std::string plain;
  while (!text.empty()) {
    const auto* sign =
        std::ranges::find_if(typeset, [&](const auto& pair) { return text.starts_with(pair.first); });
    plain += sign == typeset.end() ? text.front() : sign->second;
    text.remove_prefix(sign == typeset.end() ? 1 : sign->first.size());
  }
  plain.erase(plain.find_last_not_of(' ') + 1);
  return plain.erase(0, plain.find_first_not_of(' '));
}

std::optional<double> spelled_number(std::string_view text, char decimal) {
  std::string plain = text.starts_with('-') ? "-" : "";
  if (text.find_first_of("+-") == 0) text.remove_prefix(1);
  const std::string_view lead = text.substr(0, text.find_first_not_of(decimal_digits));
  plain += lead;
  text.remove_prefix(lead.size());
  if (lead.empty() && text.starts_with(',')) return std::nullopt;  // A separator after a space.
  const char grouping = decimal == '.' ? ',' : '.';
  const bool may_group = !lead.empty() && lead.size() <= 3 && lead.front() != '0';
  while (may_group && !text.empty() && (text[0] == grouping || text[0] == ' ' || text[0] == '\'')) {
    if (std::min(text.find_first_not_of(decimal_digits, 1), text.size()) != 4) return std::nullopt;
    plain += text.substr(1, 3);
    text.remove_prefix(4);
  }
  if (text.find(grouping) != std::string_view::npos) return std::nullopt;
  plain += text;
  std::ranges::replace(plain, decimal, '.');
  return parsed_whole_text<double>(plain);
}

/// Three runs of digits with a colon, dash, slash or point between, as in 2024-01-31; or 12:30; or 31 Jan
/// 2024.
bool is_time(std::string_view text) {
  const std::size_t first = text.find_first_not_of(decimal_digits);
  if (first == 0 || first == std::string_view::npos || first + 1 == text.size()) return false;
  if (text[first] == ':') return true;
  const bool is_mark = std::string_view{"-/. "}.find(text[first]) != std::string_view::npos;
  const std::size_t second = text.find(text[first], first + 2);
  return is_mark && second != std::string_view::npos &&
         text.find_first_of(decimal_digits, second) == second + 1;
}

CellKind kind_of_text(std::string_view lower) {
  if (is_time(lower)) return CellKind::time;
  constexpr std::array missing{"nan", "inf", "infinity", "na", "n/a", "#n/a", "null", "none", "?"};
  const bool is_error = lower.starts_with('#') && lower.ends_with('!');
  if (is_error || std::ranges::find(missing, lower) != missing.end()) return CellKind::faulty;
  // A column of money, or of full-width digits, must not pass for labels.
  constexpr std::array signs{"$", "\u20ac", "\u00a3", "\u00a5", "\xef\xbc"};
  const bool starts_as_number =
      lower.find_first_of("0123456789+-.,<>") == 0 ||
      (lower[0] == '(' && lower.find_first_of(decimal_digits) == 1) ||
      std::ranges::any_of(signs, [&](std::string_view sign) { return lower.starts_with(sign); });
  return starts_as_number ? CellKind::faulty : CellKind::label;
}

}  // namespace

Cell read_cell(std::string_view text, char decimal) {
  if (const auto value = plain_number(text, decimal)) return {CellKind::number, *value};
  const std::string plain = lower_case(tidied(text));
  if (plain.empty()) return {};
  if (const auto value = spelled_number(plain, decimal)) return {CellKind::number, *value};
  if (plain == "true" || plain == "false") return {CellKind::number, plain == "true" ? 1.0 : 0.0};
  return {kind_of_text(plain)};
}

}  // namespace tapline
