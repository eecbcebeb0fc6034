#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sim/patterns/array.hpp"
#include "sim/patterns/csv_cell.hpp"

namespace tapline {

/// What the user has settled. The rest is found from the text.
struct CsvOptions {
  std::optional<char> separator;
  std::optional<char> decimal;
  std::optional<bool> header;
  std::vector<std::size_t> columns;  ///< Those that make the frame, counted from 0. Empty: all with numbers.
};

/// How a table is written.
struct CsvDialect {
  char separator = ',';
  char decimal = '.';
  std::vector<CellKind> columns;  ///< What a row of data holds.
};

/// Each of these throws an InputError if the text is faulty or could be read in two ways.
CsvDialect find_dialect(std::string_view text, const CsvOptions& options, const Location& file);
DecodedArray read_csv(std::string_view text, const CsvOptions& options, const Location& file);

}  // namespace tapline
