#include "sim/output/printable.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cwchar>

namespace tapline {
namespace {

bool is_control(char32_t code) { return code < 0x20 || (code >= 0x7f && code < 0xa0); }

/// Line and paragraph separators, and the marks that change the direction of writing.
bool rearranges_text(char32_t code) {
  return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

std::size_t columns_of(char32_t code) {
  if (code < 0x80) return 1;
  // The user's locale may know no widths, and setting one would change how numbers are read.
  static auto* const unicode = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const before = ::uselocale(unicode);
  const int columns = ::wcwidth(static_cast<wchar_t>(code));
  ::uselocale(before);
  return columns < 0 ? 1 : static_cast<std::size_t>(columns);
}

constexpr std::size_t between_columns = 2;

std::vector<std::size_t> column_widths(const TextRows& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], width_of(row[at]));
  }
  return widths;
}

/// Each prefix stands for a thousand of the one before it.
std::string with_prefix(double value, std::initializer_list<std::string_view> prefixes) {
  const auto* prefix = prefixes.begin();
  for (; value >= 999.5 && prefix + 1 != prefixes.end(); ++prefix) value /= 1000;
  return fmt::format("{:.3g}{}", value, *prefix);
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; })) {
    return std::string{text};
  }
  std::string result;
  for (const char32_t code : utf8::utf8to32(utf8::replace_invalid(text))) {
    if (is_control(code)) {
      result += fmt::format("\\x{:02x}", static_cast<std::uint32_t>(code));
    } else if (rearranges_text(code)) {
      result += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(code));
    } else {
      utf8::append(code, result);
    }
  }
  return result;
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (const auto* at = text.begin(); at != text.end();) width += columns_of(utf8::next(at, text.end()));
  return width;
}

std::string cut_to(std::string_view text, std::size_t columns) {
  if (width_of(text) <= columns) return std::string{text};
  std::string result;
  std::size_t width = 1;
  for (const auto* at = text.begin(); at != text.end();) {
    const char32_t code = utf8::next(at, text.end());
    width += columns_of(code);
    if (width > columns) break;
    utf8::append(code, result);
  }
  return result + "…";
}

std::string padded(std::string_view text, std::size_t columns) {
  return std::string{text}.append(columns - std::min(columns, width_of(text)), ' ');
}

std::string aligned(const TextRows& rows, std::size_t indent, std::size_t first_number) {
  const std::vector<std::size_t> widths = column_widths(rows);
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent, ' ');
    for (std::size_t at = 0; at < row.size(); ++at) {
      const std::size_t spare = widths[at] - width_of(row[at]);
      const std::size_t before = at >= first_number ? spare : 0;
      line.append(before, ' ').append(row[at]).append(spare - before + between_columns, ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::size_t aligned_width(const TextRows& rows, std::size_t indent) {
  std::size_t width = indent;
  for (const std::size_t column : column_widths(rows)) width += column + between_columns;
  return width - between_columns;
}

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
