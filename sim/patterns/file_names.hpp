#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace tapline {

/// With its dot, in lower case.
std::string extension_of(const std::string& path);
/// Whether it is one of these. `.csv.gz` counts as `.csv` if the file `may_be_packed`.
bool has_extension(const std::string& path, std::initializer_list<std::string_view> extensions,
                   bool may_be_packed = false);

/// Orders files by their stems: the numbers in them by value, so that 2 comes before 10 and 0.05 before 0.1,
/// and letters whatever their case.
void sort_naturally(std::vector<std::string>& paths);

}  // namespace tapline
