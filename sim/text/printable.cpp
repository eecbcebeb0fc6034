#include "sim/text/printable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <clocale>
#include <cwchar>

#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

/// Line and paragraph separators, and the marks that change the direction of writing.
bool rearranges_text(char32_t code) {
  return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

std::size_t columns_of(char32_t code) {
  if (code < 0x80) return 1;
  // The user's locale may lack character widths, and changing it globally would change how numbers are
  // parsed.
  static auto* const unicode = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const before = ::uselocale(unicode);
  const int columns = ::wcwidth(static_cast<wchar_t>(code));
  ::uselocale(before);
  return columns < 0 ? 1 : static_cast<std::size_t>(columns);
}

}  // namespace

bool is_control(char32_t code) { return code < 0x20 || (code >= 0x7f && code < 0xa0); }

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; })) {
    return std::string{text};
  }
  std::string result;
  for (const char32_t code : characters_of(text)) {
    if (is_control(code)) {
      result += fmt::format("\\x{:02x}", static_cast<std::uint32_t>(code));
    } else if (rearranges_text(code)) {
      result += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(code));
    } else {
      result += utf8_of(code);
    }
  }
  return result;
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += columns_of(take_character(text));
  return width;
}

std::string cut_to(std::string_view text, std::size_t columns) {
  if (width_of(text) <= columns) return std::string{text};
  std::string result;
  std::size_t width = 1;
  for (const char32_t code : characters_of(text)) {
    width += columns_of(code);
    if (width > columns) break;
    result += utf8_of(code);
  }
  return result + "…";
}

std::string padded(std::string_view text, std::size_t columns) {
  return std::string{text}.append(columns - std::min(columns, width_of(text)), ' ');
}

}  // namespace tapline
