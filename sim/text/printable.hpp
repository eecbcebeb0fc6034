#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tapline {

bool is_control(char32_t code);

/// A user's text as valid UTF-8 on one line. Control characters, and those that change the direction of text,
/// become escapes such as `\x1b`.
std::string printable(std::string_view text);

/// The terminal columns that printable text takes.
std::size_t width_of(std::string_view text);
/// Cuts printable text to at most `columns` terminal columns. It ends in `…` if it was cut.
std::string cut_to(std::string_view text, std::size_t columns);
/// Pads printable text with spaces on the right, to at least `columns` terminal columns.
std::string padded(std::string_view text, std::size_t columns);

}  // namespace tapline
