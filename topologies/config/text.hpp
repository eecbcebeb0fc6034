#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tapline {

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");
/// A user's text for a message: in single quotes, on one line, and cut if it is long.
std::string in_quotes(std::string_view text);

}  // namespace tapline
