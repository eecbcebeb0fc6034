#include "topologies/config/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <utility>

namespace tapline {
namespace {

/// The bytes of the first character, or a negative number if it is not UTF-8.
utf8proc_ssize_t read_character(std::string_view text, utf8proc_int32_t& code) {
  return utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
}

std::string normalised(std::string text, int more_options) {
  utf8proc_uint8_t* result = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &result,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | more_options));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner{result, std::free};
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  if (size >= 0) text.assign(result, result + size);
  return text;
}

}  // namespace

std::size_t valid_utf8_size(std::string_view text) {
  std::size_t at = 0;
  for (utf8proc_int32_t code = 0; at < text.size();) {
    const utf8proc_ssize_t size = (text[at] & 0x80) == 0 ? 1 : read_character(text.substr(at), code);
    if (size < 0) break;
    at += size;
  }
  return at;
}

std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string{text};
  std::string valid;
  while (!text.empty()) valid += utf8_of(take_character(text));
  return valid;
}

char32_t take_character(std::string_view& text) {
  utf8proc_int32_t code = 0;
  if (const utf8proc_ssize_t size = read_character(text, code); size > 0) {
    text.remove_prefix(size);
    return static_cast<char32_t>(code);
  }
  const auto first = static_cast<unsigned char>(text.front());
  const bool starts_sequence = first >= 0xc0 && first < 0xf8;
  text.remove_prefix(1);
  while (starts_sequence && !text.empty() && (text.front() & 0xc0) == 0x80) text.remove_prefix(1);
  return U'\ufffd';
}

std::u32string characters_of(std::string_view text) {
  std::u32string codes;
  while (!text.empty()) codes += take_character(text);
  return codes;
}

std::string utf8_of(char32_t code) {
  const auto number = static_cast<utf8proc_int32_t>(code);
  if (!utf8proc_codepoint_valid(number)) return "";
  std::array<utf8proc_uint8_t, 4> bytes{};
  return {bytes.data(), bytes.data() + utf8proc_encode_char(number, bytes.data())};
}

std::optional<std::string> utf8_of(std::u32string_view codes) {
  std::string text;
  for (const char32_t code : codes) {
    const std::string bytes = utf8_of(code);
    if (bytes.empty()) return std::nullopt;
    text += bytes;
  }
  return text;
}

std::string composed(std::string text) {
  // ASCII is composed already, and most names and texts are.
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text;
  return normalised(std::move(text), 0);
}

std::string folded(const std::string& text) {
  const std::string plain = normalised(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPCC);
  return plain.substr(0, plain.find_last_not_of(".,;:! ") + 1);
}

}  // namespace tapline
