#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "modules/core/error.hpp"
#include "modules/core/limits.hpp"

struct csv_parser;  // NOLINT(readability-identifier-naming): libcsv's name

namespace tapline {

/// Leaves room for columns that are not part of the frame.
constexpr std::size_t most_csv_columns = 2 * limits::frame_pixels;

/// The rows of a text, split into cells. Empty cells at the end of a row are dropped, and so are empty rows
/// and lines that start with `# `. A line of `""` alone is a row of one empty cell, which is how a missing
/// value is written in a single column. A separator of ' ' stands for any run of spaces.
class CsvRows {
 public:
  CsvRows(std::string_view text, char separator, Location file);
  CsvRows(const CsvRows&) = delete;
  CsvRows& operator=(const CsvRows&) = delete;
  ~CsvRows();

  /// Moves to the next row, if there is one. Throws InputError.
  bool next();

  std::size_t size() const { return ends_.size(); }
  std::string_view operator[](std::size_t column) const {
    const std::size_t start = column == 0 ? 0 : ends_[column - 1];
    return std::string_view{cells_}.substr(start, ends_[column] - start);
  }
  /// Whether an empty row came just before this one.
  bool follows_gap() const { return follows_gap_; }
  /// The line on which the row starts.
  std::uint32_t line() const { return first_line_; }
  Location where() const { return {file_.file, first_line_, 0}; }

 private:
  void read_row();
  std::string_view take_line();
  void feed(std::string_view text);

  std::string_view rest_;
  char separator_;
  Location file_;
  std::unique_ptr<csv_parser> parser_;
  std::uint32_t lines_ = 0;
  std::uint32_t first_line_ = 0;
  bool row_ended_ = false;
  bool follows_gap_ = false;
  std::string cells_;
  std::vector<std::size_t> ends_;
};

}  // namespace tapline
