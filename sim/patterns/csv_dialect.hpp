#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "topologies/config/node.hpp"

namespace tapline {

/// The end of an open range of columns, such as `2..`.
constexpr std::uint64_t last_column = 0;

/// What the user has set. Whatever is left open is detected from the text.
struct CsvOptions {
  std::optional<char> separator;
  std::optional<char> decimal;
  std::optional<bool> header;
  std::vector<Range> columns;  ///< Those of the frame, counted from 1. If empty, the reader chooses.
  std::optional<Node> label;   ///< The column, by number or heading, that labels the recording in each row.
  std::optional<std::size_t> pixels;  ///< Of the frame, if `size` is given.
};

/// From the keys of a config's `patterns`. Throws InputError.
CsvOptions csv_options(const Node& options);
/// The columns that `options.columns` names in a table of this width, counted from 0.
std::vector<std::size_t> chosen_columns(const CsvOptions& options, std::size_t width, const Location& file);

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
  std::vector<CellKind> columns;  ///< The kind of each cell in a typical row of data.
};

/// Throws an InputError if the decimal mark could be read in two ways.
CsvDialect find_dialect(std::string_view text, const CsvOptions& options, const Location& file);

}  // namespace tapline
