#pragma once

#include <string>
#include <vector>

namespace tapline {

/// With its dot, in lower case.
std::string extension_of(const std::string& path);
/// Orders files by their stems: the numbers in them by value, so that 2 comes before 10 and 0.05 before 0.1,
/// and letters whatever their case.
void sort_naturally(std::vector<std::string>& paths);

}  // namespace tapline
