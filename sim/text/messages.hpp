#pragma once

#include <string>
#include <string_view>

/// What the program tells its user on standard error. These do not throw if that stream is closed.
namespace tapline::tell {

/// From now on, each message is a line of JSON with its `kind`, `text` and `errno`, for a program to read.
void as_events();
bool are_events();

/// The text must be printable already. It may have several lines, and needs no line feed at its end.
void note(std::string_view text);
void warning(std::string_view text);
void error(std::string_view text, int error_number = 0);
/// Replaces the last such line. An empty one erases it.
void progress(std::string_view line);

}  // namespace tapline::tell

namespace tapline {

/// A message with its control characters escaped, except for line feeds.
std::string printable_lines(std::string_view message);

}  // namespace tapline
