#include "sim/patterns/csv_cell.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "topologies/config/text.hpp"

namespace tapline {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

/// In lower case, with plain spaces and minus signs.
std::string tidied(std::string_view text) {
  std::string plain = lower_case(text);
  for (const auto& [typeset, typed] : std::array<std::pair<std::string_view, std::string_view>, 4>{
           {{"\u00a0", " "}, {"\u202f", " "}, {"\u2212", "-"}, {"\u2019", "'"}}}) {
    for (std::size_t at = 0; (at = plain.find(typeset, at)) != std::string::npos;)
      plain.replace(at, typeset.size(), typed);
  }
  return std::string{trimmed(plain)};
}

/// A number that may have a plus sign, a decimal comma, and digits in groups of three.
std::optional<double> spelled_number(std::string_view text, char decimal) {
  std::string plain = text.starts_with('-') ? "-" : "";
  if (text.find_first_of("+-") == 0) text.remove_prefix(1);
  const std::string_view lead = text.substr(0, text.find_first_not_of(decimal_digits));
  plain += lead;
  text.remove_prefix(lead.size());
  if (lead.empty() && !text.starts_with('.')) return std::nullopt;
  const char grouping = decimal == '.' ? ',' : '.';
  const bool may_group = !lead.empty() && lead.size() <= 3 && lead.front() != '0';
  while (may_group && !text.empty() && (text[0] == grouping || text[0] == ' ' || text[0] == '\'')) {
    if (std::min(text.find_first_not_of(decimal_digits, 1), text.size()) != 4) return std::nullopt;
    plain += text.substr(1, 3);
    text.remove_prefix(4);
  }
  if (text.find(grouping) != std::string_view::npos) return std::nullopt;
  std::ranges::replace(plain += text, decimal, '.');
  return number_from<double>(plain);
}

CellKind kind_of_text(std::string_view text) {
  constexpr std::array no_value{"nan", "-nan", "inf",  "-inf", "infinity",
                                "na",  "n/a",  "#n/a", "null", "none"};
  if (text.find_first_not_of("-?.") == std::string_view::npos || (text[0] == '#' && text.back() == '!') ||
      std::ranges::find(no_value, text) != no_value.end())
    return CellKind::missing;
  if (text >= "\uff10" && text < "\uff1a") return CellKind::amount;  // Full-width digits.
  const std::size_t first = text.find_first_of(decimal_digits);
  if (first >= text.find_first_of("abcdefghijklmnopqrstuvwxyz")) return CellKind::word;
  const std::string_view digits = text.substr(first, text.find_last_of(decimal_digits) + 1 - first);
  return spelled_number(digits, '.') || spelled_number(digits, ',') ? CellKind::amount : CellKind::date;
}

}  // namespace

Cell read_cell(std::string_view text, char decimal) {
  // Nearly all cells are plain numbers, which need no copy.
  if (const auto whole = number_from<int>(text)) return {CellKind::number, static_cast<double>(*whole)};
  const bool is_plain = decimal == '.' && !text.empty() && text.back() <= '9';
  if (const auto value = is_plain ? number_from<double>(text) : spelled_number(text, decimal))
    return {CellKind::number, *value};
  const std::string plain = tidied(text);
  if (const auto value = spelled_number(plain, decimal)) return {CellKind::number, *value};
  if (plain == "true" || plain == "false") return {CellKind::number, plain == "true" ? 1.0 : 0.0};
  return {kind_of_text(plain)};
}

}  // namespace tapline
