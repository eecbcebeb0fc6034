#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tapline {

using TextRows = std::vector<std::vector<std::string>>;

/// Aligns printable cells in columns. Those from column `first_number` on are right-aligned.
std::string aligned(const TextRows& rows, std::size_t indent, std::size_t first_number = SIZE_MAX);
std::size_t aligned_width(const TextRows& rows, std::size_t indent);

/// The same, but the last column wraps, so that a row fits a terminal where it can.
std::string in_columns(const TextRows& rows, std::size_t indent = 0);

}  // namespace tapline
