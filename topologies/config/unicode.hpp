#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tapline {

/// The bytes before the first that is not UTF-8.
std::size_t valid_utf8_size(std::string_view text);
inline bool is_utf8(std::string_view text) { return valid_utf8_size(text) == text.size(); }
/// With U+FFFD for each sequence of bytes that is not UTF-8.
std::string as_utf8(std::string_view text);

/// Removes the first character, and returns it or U+FFFD. The text must not be empty.
char32_t take_character(std::string_view& text);
std::u32string characters_of(std::string_view text);
/// Empty if the code is no character.
std::string utf8_of(char32_t code);
/// None if some code is no character.
std::optional<std::string> utf8_of(std::u32string_view codes);

/// In Unicode's NFC, where a letter and its accent are one character. Text that is not UTF-8 stays as it is.
std::string composed(std::string text);
/// Without what people vary as they type a word: case, the width of letters, and punctuation at the end.
std::string folded(const std::string& text);

}  // namespace tapline
