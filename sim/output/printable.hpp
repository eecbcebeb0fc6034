#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "sim/inspect/columns.hpp"

namespace tapline {

/// A user's text as valid UTF-8 on one line. Characters that would steer a terminal or reorder the text
/// around them become escapes such as `\x1b`.
std::string printable(std::string_view text);

/// The terminal columns that printable text takes.
std::size_t width_of(std::string_view text);
/// Printable text in at most so many columns, ending in `…` if it was cut.
std::string cut_to(std::string_view text, std::size_t columns);
/// Printable text, filled with spaces on the right to at least so many columns.
std::string padded(std::string_view text, std::size_t columns);

/// Lines up printable cells. From column `first_number` on they are set to the right.
std::string aligned(const TextRows& rows, std::size_t indent, std::size_t first_number = SIZE_MAX);
std::size_t aligned_width(const TextRows& rows, std::size_t indent);

/// `1,234,567`.
std::string with_commas(std::uint64_t number);
/// `1,234.5`.
std::string with_tenths(double number);
/// `1 frame`, `1,000 frames`.
std::string counted(std::uint64_t number, std::string_view noun);
/// `12.5%`. Only none is 0%, and only all is 100%.
std::string percent(std::uint64_t part, std::uint64_t whole);
/// Three figures with a prefix: `1.08 M`.
std::string in_brief(std::uint64_t number);
/// Three figures with the prefix that suits: 216121 of `J` is `216 nJ`.
std::string from_pico(double value, std::string_view unit);

}  // namespace tapline
