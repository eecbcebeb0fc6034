#pragma once

#include <string_view>
#include <vector>

#include "sim/patterns/csv_cell.hpp"
#include "sim/patterns/csv_options.hpp"

namespace tapline {

/// How a table is written.
struct CsvDialect {
  char separator = ',';
  char decimal = '.';
  std::vector<CellKind> columns;  ///< What a row of data holds.
};

/// Throws an InputError if the decimal mark could be read in two ways.
CsvDialect find_dialect(std::string_view text, const CsvOptions& options, const Location& file);

}  // namespace tapline
