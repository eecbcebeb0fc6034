#pragma once

#include <string_view>
#include <vector>

#include "sim/patterns/csv_options.hpp"

namespace tapline {

enum class CellKind : std::uint8_t {
  missing,  ///< Empty, NaN, a dash or a spreadsheet's error.
  number,
  amount,  ///< One number with a sign or a unit: `$5`, `12%`, `3 kg`.
  date,    ///< Other text that starts with a digit: `1990-01`, `12:30`, `1970 Q1`.
  word
};

struct Cell {
  CellKind kind = CellKind::missing;
  double value = 0;
};

/// `decimal` is '.' or ','; the other may group thousands.
Cell read_cell(std::string_view text, char decimal);

/// How a table is written.
struct CsvDialect {
  char separator = ',';
  char decimal = '.';
  std::vector<CellKind> columns;  ///< What a row of data holds.
};

/// Throws an InputError if the decimal mark could be read in two ways.
CsvDialect find_dialect(std::string_view text, const CsvOptions& options, const Location& file);

}  // namespace tapline
