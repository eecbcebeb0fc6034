#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tapline {

bool is_control(char32_t code);

/// A user's text as valid UTF-8 on one line. Characters that would steer a terminal or reorder the text
/// around them become escapes such as `\x1b`.
std::string printable(std::string_view text);

/// The terminal columns that printable text takes.
std::size_t width_of(std::string_view text);
/// Printable text in at most so many columns, ending in `…` if it was cut.
std::string cut_to(std::string_view text, std::size_t columns);
/// Printable text, filled with spaces on the right to at least so many columns.
std::string padded(std::string_view text, std::size_t columns);

}  // namespace tapline
