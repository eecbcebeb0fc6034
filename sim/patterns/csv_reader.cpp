#include "sim/patterns/csv_reader.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "modules/core/text.hpp"
#include "sim/patterns/csv_rows.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/patterns/text_files.hpp"

namespace tapline {
namespace {

/// Whether a heading, such as `Time (s)`, marks a column that describes the row and is not data.
bool is_metadata_heading(std::string_view heading) {
  constexpr std::array words{"time", "timestamp", "date", "datetime", "index", "id", "label", "class"};
  const std::string word = lower_case(trimmed(heading.substr(0, heading.find_first_of("(["))));
  return std::ranges::find(words, word) != words.end();
}

/// The column of labels, from 0, and the line of the header if it was found by its heading.
struct LabelColumn {
  std::size_t column = 0;
  std::uint32_t header_line = 0;
};

LabelColumn find_labels(std::string_view text, char separator, const Node& label, const Location& file) {
  if (number_from<double>(label.as_text())) return {label.as_whole(1, most_csv_columns) - 1};
  const std::string heading = lower_case(label.text);
  for (CsvRows rows(text, separator, file); rows.next();) {
    for (std::size_t column = 0; rows.size() > 1 && column < rows.size(); ++column) {
      if (lower_case(trimmed(rows[column])) == heading) return {column, rows.line()};
    }
  }
  label.fail(fmt::format("no column of {} is headed {}; give its heading, or its number from 1", file.text(),
                         in_quotes(label.text)));
}

/// Recordings differ in length, so the usual row may lack columns that others fill.
void add_longer_rows(std::string_view text, CsvDialect& dialect, const Location& file) {
  std::vector<CellKind>& usual = dialect.columns;
  for (CsvRows rows(text, dialect.separator, file); rows.next();) {
    for (std::size_t column = 1; column < rows.size(); ++column) {
      if (column < usual.size() && usual[column] != CellKind::missing) continue;
      if (read_cell(rows[column], dialect.decimal).kind != CellKind::number) continue;
      usual.resize(std::max(usual.size(), column + 1), CellKind::missing);
      usual[column] = CellKind::number;
    }
  }
}

/// Classifies rows as titles, headers, data and a closing note.
class TableReader {
 public:
  TableReader(std::string_view text, const CsvDialect& dialect, const CsvOptions& options,
              const Location& file)
      : options_(options),
        decimal_(dialect.decimal),
        usual_kinds_(dialect.columns),
        rows_(text, dialect.separator, file),
        may_have_decimal_commas_(dialect.separator == ',' && !options.separator && !options.decimal) {
    table_.columns = chosen_columns(options, usual_kinds_.size(), file);
    if (options.label && !usual_kinds_.empty()) {
      label_ = find_labels(text, dialect.separator, *options.label, file);
      std::erase(table_.columns, label_->column);
    }
    for (std::size_t column = 0; column < usual_kinds_.size() && options.columns.empty(); ++column) {
      if (is_label(column)) continue;
      if (usual_kinds_[column] == CellKind::number) {
        table_.columns.push_back(column);
      } else {
        table_.left_out.insert(column);
      }
    }
  }

  Table read(const Location& file) {
    while (rows_.next()) {
      if (!usual_kinds_.empty() && !table_.columns.empty()) read_row();
    }
    if (table_.lines.empty())
      throw pending_error_.value_or(InputError(file, "the file holds no rows of numbers"));
    if (label_) refuse_totals(file);
    if (options_.columns.empty()) choose_columns(table_, !headings_.empty(), options_, file);
    table_.array.layout.axes = {table_.lines.size(), table_.columns.size()};
    return std::move(table_);
  }

 private:
  bool has(CellKind kind) const { return std::ranges::find(cells_, kind, &Cell::kind) != cells_.end(); }

  bool is_label(std::size_t column) const { return label_ && label_->column == column; }

  void refuse_totals(const Location& file) const {
    constexpr std::array words{"total", "totals", "sum", "grand total"};
    const std::string& last = table_.labels.back();
    if (std::ranges::find(words, lower_case(last)) == words.end() ||
        std::ranges::count(table_.labels, last) > 1)
      return;
    throw InputError({file.file, table_.lines.back()},
                     "this row holds totals, and is not a recording; remove it");
  }

  /// The column at which a recording's padding starts. Rows without labels have none.
  std::size_t end_of_values() const {
    if (!label_) return SIZE_MAX;
    std::size_t end = table_.columns.front() + 1;
    for (const std::size_t column : table_.columns) {
      if (column < cells_.size() && cells_[column].kind != CellKind::missing) end = std::max(end, column + 1);
    }
    return end;
  }

  /// Empty if the row is a valid row of data.
  std::string why_not_data() const {
    const auto expected = [&](std::size_t column, std::string_view what) {
      return fmt::format("column {} holds {}; expected {}", column + 1, in_quotes(rows_[column]), what);
    };
    if (label_ && (label_->column >= rows_.size() || rows_[label_->column].empty()))
      return fmt::format("column {} has no label", label_->column + 1);
    const std::size_t end = end_of_values();
    for (const std::size_t column : table_.columns) {
      if (column >= end || (column < cells_.size() && cells_[column].kind == CellKind::number)) continue;
      if (column >= cells_.size() || rows_[column].empty())
        return fmt::format("column {} is empty", column + 1);
      const Cell other = read_cell(rows_[column], decimal_ == '.' ? ',' : '.');
      return expected(column, other.kind == CellKind::number ? "the decimal mark of the others" : "a number");
    }
    if (!options_.columns.empty()) return "";
    if (usual_kinds_[0] == CellKind::date && cells_[0].kind != CellKind::date && !is_label(0))
      return expected(0, "a date or time");
    for (std::size_t column = 0; column < cells_.size(); ++column) {
      if (cells_[column].kind == CellKind::number && !is_label(column) &&
          (column >= usual_kinds_.size() || usual_kinds_[column] != CellKind::number))
        return expected(column, "no number, as in the other rows");
    }
    return "";
  }

  /// Whether the cells from `first` on are 0, 1, 2..., as pandas names the columns of an array.
  bool counts_from(std::size_t first) const {
    std::size_t column = first;
    while (column < rows_.size() && rows_[column] == std::to_string(column - first)) ++column;
    return column == usual_kinds_.size() && column > first;
  }

  /// Whether the values of the row rise by ones.
  bool counts_steps() const {
    return std::ranges::max(table_.columns) < cells_.size() &&
           std::ranges::adjacent_find(
               table_.columns,
               [&](std::size_t a, std::size_t b) { return cells_[b].value != cells_[a].value + 1; }) ==
               table_.columns.end();
  }

  /// A header has text in the columns of numbers. There may be several: the names, then the units.
  bool is_header() const {
    if (label_ && label_->column < rows_.size()) {
      // The steps of a recording are often headed by their numbers.
      if (rows_.line() == label_->header_line || is_metadata_heading(rows_[label_->column])) return true;
      const bool gives_units = !headings_.empty() && rows_[label_->column].empty() && !has(CellKind::number);
      if (gives_units && table_.lines.empty()) return true;
      const bool labels_are_numbers =
          label_->column < usual_kinds_.size() && usual_kinds_[label_->column] == CellKind::number;
      if (labels_are_numbers && cells_[label_->column].kind == CellKind::word && counts_steps()) return true;
    }
    if (cells_.size() <= std::ranges::max(table_.columns)) return false;
    if (options_.header == true && headings_.empty()) return true;
    if (rows_[0].empty() && counts_from(1) && usual_kinds_[0] != CellKind::missing) return true;
    if (has(CellKind::number) || (usual_kinds_[0] == CellKind::date && cells_[0].kind == CellKind::date))
      return false;
    return std::ranges::any_of(table_.columns,
                               [&](std::size_t at) { return cells_[at].kind >= CellKind::date; });
  }

  /// A title or a closing note. In a table of labels, a label without its numbers would look the same.
  bool is_note() const {
    if (has(CellKind::number) || cells_.size() >= std::max<std::size_t>(usual_kinds_.size(), 2)) return false;
    const bool starts_file = table_.lines.empty() && headings_.empty();
    if (cells_[0].kind == CellKind::word) return starts_file || usual_kinds_[0] != CellKind::word;
    return starts_file && usual_kinds_.size() > 1 && cells_[0].kind != usual_kinds_[0];
  }

  void read_row() {
    cells_.resize(rows_.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i] = read_cell(rows_[i], decimal_);
    if (label_ && rows_.line() < label_->header_line) return;
    if (table_.lines.empty() && is_header()) {
      read_header();
    } else if (label_ && is_header() && headings_.contains(first_heading())) {
      return;  // Files that were joined repeat their header, which may hold numbers.
    } else if (const std::string cause = why_not_data(); cause.empty()) {
      read_data();
    } else {
      read_other(cause);
    }
  }

  void read_other(const std::string& cause) {
    const bool at_top = table_.lines.empty();
    // Files that were joined repeat their header.
    if (is_header() && headings_.contains(first_heading())) return;
    has_title_ = has_title_ || (at_top && is_note());
    if (at_top && is_note()) return;
    // The error waits, since this row is harmless if a header or the end of the file follows it.
    const bool may_be_header = at_top && headings_.empty() && has(CellKind::word);
    const char* remedy =
        may_be_header ? "If this row is a header, set 'header: true'" : "Correct the file, or set 'columns'";
    if (!pending_error_) pending_error_.emplace(rows_.where(), fmt::format("{}. {}", cause, remedy));
    if (!at_top && !is_note()) throw InputError(*pending_error_);
  }

  std::string first_heading() const {
    return table_.columns[0] < rows_.size() ? std::string{rows_[table_.columns[0]]} : "";
  }

  void read_header() {
    for (const std::size_t column : table_.columns) {
      if (column >= rows_.size()) continue;
      // pandas and R leave the heading of their row numbers empty.
      const bool is_index =
          column == 0 && headings_.empty() && (rows_[0].empty() || rows_[0] == "Unnamed: 0");
      if (options_.columns.empty() && (is_index || is_metadata_heading(rows_[column])))
        table_.left_out.insert(column);
    }
    headings_.emplace(first_heading());
    pending_error_.reset();
  }

  void read_data() {
    // A first row of 0, 1, 2... may be a header, unless the second row continues the count.
    if (row_of_column_numbers_ && table_.lines.size() == 1 &&
        rows_[0] != std::to_string(usual_kinds_.size())) {
      throw InputError(
          *row_of_column_numbers_,
          "this row may be a frame, or the numbers of the columns; set 'header: false' or 'header: true'");
    }
    if (pending_error_) throw InputError(*pending_error_);
    if (table_.lines.empty() && headings_.empty()) check_first_row();
    const std::size_t end = end_of_values();
    for (const std::size_t column : table_.columns)
      append_number(table_.array, column < end ? cells_[column].value : std::nan(""));
    if (label_) table_.labels.push_back(plain_label(rows_[label_->column], decimal_));
    table_.lines.push_back(rows_.line());
    if (table_.lines.size() > limits::sequence_frames || table_.array.bytes.size() > limits::data_bytes) {
      throw InputError(rows_.where(), fmt::format("the table is past the limit of {} frames or {} bytes",
                                                  limits::sequence_frames, limits::data_bytes));
    }
  }

  void check_first_row() {
    if (!options_.header && usual_kinds_.size() >= 3 && counts_from(0))
      row_of_column_numbers_ = rows_.where();
    if (!has_title_ || !may_have_decimal_commas_ || usual_kinds_.size() != 2 || rows_.size() != 2) return;
    const std::string joined = fmt::format("{},{}", rows_[0], rows_[1]);
    if (read_cell(joined, ',').kind != CellKind::number || joined.find('.') < joined.size()) return;
    throw InputError(rows_.where(),
                     fmt::format("under a heading of one cell, '{}' may be one number or two; set "
                                 "'decimal: comma' or 'separator: comma'",
                                 joined));
  }

  const CsvOptions& options_;
  char decimal_;
  std::vector<CellKind> usual_kinds_;  ///< Of the cells in a typical row of data.
  CsvRows rows_;
  bool may_have_decimal_commas_;  ///< Although commas were taken for separators.
  std::optional<LabelColumn> label_;
  std::vector<Cell> cells_;
  std::set<std::string> headings_;           ///< Of the frame's first column.
  std::optional<InputError> pending_error_;  ///< About an earlier row. Thrown if data follows.
  std::optional<Location> row_of_column_numbers_;
  bool has_title_ = false;
  Table table_;
};

}  // namespace

Table read_csv(std::string_view text, const CsvOptions& options, const Location& file) {
  CsvDialect dialect = find_dialect(text, options, file);
  if (options.label) add_longer_rows(text, dialect, file);
  return TableReader(text, dialect, options, file).read(file);
}

std::string plain_label(std::string_view text, char decimal) {
  text = trimmed(text);
  const Cell cell = text.find(decimal) == std::string_view::npos ? Cell{} : read_cell(text, decimal);
  if (cell.kind == CellKind::number && cell.value == std::floor(cell.value))
    return fmt::format("{}", cell.value);
  return composed(utf8::replace_invalid(text));
}

}  // namespace tapline
