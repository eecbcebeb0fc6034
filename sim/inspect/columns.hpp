#pragma once

#include <string>
#include <vector>

namespace tapline {

using TextRows = std::vector<std::vector<std::string>>;

/// Lines up the cells of each column. The last column wraps, so that a row fits a terminal where it can.
std::string in_columns(const TextRows& rows, std::size_t indent = 0);

}  // namespace tapline
