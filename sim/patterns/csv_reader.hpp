#pragma once

#include <set>

#include "sim/patterns/array.hpp"
#include "sim/patterns/csv_dialect.hpp"

namespace tapline {

struct Table {
  DecodedArray array;
  std::vector<std::uint32_t> lines;  ///< Of each row of the array.
  std::vector<std::size_t> columns;  ///< The file's column, from 0, of each column of the array.
  std::set<std::size_t> left_out;    ///< The columns that were left out automatically.
  /// Of each row, with the option `label`. A row that ends early is then padded with NaN.
  std::vector<std::string> labels;
};

/// Lines end in a line feed. Throws an InputError if the text is faulty or could be read in two ways.
/// docs/data.md states the rules.
Table read_csv(std::string_view text, const CsvOptions& options, const Location& file);
/// Normalises a label, so that `1.0` and `1.0e+00` are both `1`.
std::string plain_label(std::string_view text, char decimal = '.');
/// Drops the columns that are `left_out` already or only count rows. Refuses those that may not be data.
void choose_columns(Table& table, bool has_header, const CsvOptions& options, const Location& file);

}  // namespace tapline
