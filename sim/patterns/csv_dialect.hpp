#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "topologies/config/node.hpp"

namespace tapline {

/// The end of an open range of columns, such as `2..`.
constexpr std::uint64_t last_column = 0;

/// What the user has set, and what was learned. Whatever is left open is detected from the text.
struct CsvOptions {
  std::optional<char> separator;
  std::optional<char> decimal;
  std::optional<bool> header;
  std::vector<Range> columns;         ///< Those of the frame, counted from 1.
  std::vector<std::string> headings;  ///< The same by name. If both are empty, the reader chooses.
  std::optional<Node> label;          ///< The column of labels, by number or heading.
  std::optional<bool>
      rows_are_recordings;            ///< With `label`: a row is a whole recording, and not one reading.
  bool labels_events = false;         ///< The labels mark the events of one stream, so a row may have none.
  bool splits_at_gaps = false;        ///< A row without values ends a recording.
  std::optional<std::size_t> pixels;  ///< Of the frame, if `size` is given.
  std::optional<bool> newest_first;
  bool has_label_for_each_row = false;  ///< In another file. Its rows are then recordings too.
  bool caller_seeks_clocks = false;     ///< In all of its files together.
  bool follows_old_memory = false;      ///< That took rows and named steps as they came.

  std::size_t learned_pixels = 0;  ///< 0 if nothing has been learned or read.
  std::vector<std::string> learned_channels;
  bool follows_same_item = false;  ///< Those channels are what `columns` chose in an earlier file.

  bool states_columns() const { return !columns.empty() || !headings.empty(); }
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
  word,
  tagged  ///< A number after a name or a time, as a serial monitor prints it: `x:5`, `12:01:00 -> 5`.
};

struct Cell {
  CellKind kind = CellKind::missing;
  double value = 0;
};

/// `decimal` is '.' or ','; the other may group thousands.
Cell read_cell(std::string_view text, char decimal);

/// Without the time that a serial monitor puts before each line.
std::string_view without_stamp(std::string_view text);
/// The `x` of `x:5` or `x=5`. Empty if there is none.
std::string_view tag_of(std::string_view text);

/// How a table is written.
struct CsvDialect {
  char separator = ',';
  char decimal = '.';
  std::vector<CellKind> columns;      ///< The kind of each cell in a typical row of data.
  std::vector<std::size_t> tagged{};  ///< The columns whose numbers are tagged. Their kind is `number`.
};

/// Throws an InputError if the decimal mark could be read in two ways.
CsvDialect find_dialect(std::string_view text, const CsvOptions& options, const Location& file);

}  // namespace tapline
