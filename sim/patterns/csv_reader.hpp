#pragma once

#include <set>

#include "sim/patterns/array.hpp"
#include "sim/patterns/clocks.hpp"
#include "sim/patterns/csv_dialect.hpp"
#include "sim/patterns/row_times.hpp"

namespace tapline {

struct TableRows {
  std::vector<std::uint32_t> lines;
  std::vector<std::string> labels;      ///< With the option `label`.
  std::vector<std::size_t> after_gaps;  ///< The rows, but for the first, that follow a row without values.
  bool are_recordings = false;          ///< Otherwise each is one reading.
  RowTimes times;
};

struct CsvTable {
  DecodedArray array;  ///< With the option `label`, a row that ends early is padded with NaN.
  TableRows rows;
  std::vector<std::size_t> columns;   ///< The file's column, from 0, of each column of the array.
  std::vector<std::string> headings;  ///< Of the array's columns. Empty if there is no header.
  std::set<std::size_t> left_out;     ///< The columns that were left out automatically.
  bool has_times = false;             ///< Some column of the file holds them.
  std::vector<std::string> warnings;
};

/// Lines end in a line feed. Throws an InputError if the text is faulty or could be read in two ways.
/// docs/data.md states the rules.
CsvTable read_csv(std::string_view text, const CsvOptions& options, const Location& file);
/// Normalises a label, so that `1.0` and `1.0e+00` are both `1`.
std::string plain_label(std::string_view text, char decimal = '.');

// The last steps of `read_csv`. These throw an InputError where the user must decide.
/// Leaves out the columns whose headings and values show that they count time or rows.
void leave_out_clocks(CsvTable& table, const CsvOptions& options);
/// Whether each row of a labelled table is a recording.
bool rows_are_recordings(const CsvTable& table, const CsvOptions& options, const Location& file);
/// In a table whose rows are recordings, leaves out the named columns beside their numbered steps.
void keep_steps(CsvTable& table, const CsvOptions& options);
/// Reverses the rows of each recording, if the newest comes first.
void put_oldest_first(CsvTable& table, RowOrder::Verdict order, const CsvOptions& options,
                      const Location& file);
/// Refuses a first or last column that may not be data, and has no heading to say so.
void question_columns(CsvTable& table, const CsvOptions& options, const Location& file);

}  // namespace tapline
