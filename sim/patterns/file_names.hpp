#pragma once

#include <string>
#include <string_view>

namespace tapline {

/// With its dot, in lower case.
std::string extension_of(const std::string& path);
/// Orders runs of digits by their value, so that 2 comes before 10, and letters whatever their case.
bool naturally_before(std::string_view a, std::string_view b);

}  // namespace tapline
