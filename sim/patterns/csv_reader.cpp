#include "sim/patterns/csv_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "modules/core/text.hpp"
#include "sim/patterns/csv_rows.hpp"
#include "sim/patterns/headings.hpp"
#include "sim/patterns/numbers.hpp"
#include "sim/text/numbers.hpp"
#include "topologies/config/unicode.hpp"

namespace tapline {
namespace {

/// The column of labels, from 0, and the line of the header if it was found by its heading.
struct LabelColumn {
  std::size_t column = 0;
  std::uint32_t header_line = 0;
};

LabelColumn find_labels(std::string_view text, char separator, const Node& label, const Location& file) {
  if (number_from<double>(label.as_text())) return {label.as_whole(1, most_csv_columns) - 1};
  const std::string heading = lower_case(label.text);
  for (CsvRows rows(text, separator, file); rows.next();) {
    std::optional<LabelColumn> found;
    for (std::size_t column = 0; rows.size() > 1 && column < rows.size(); ++column) {
      const std::string_view cell = trimmed(without_stamp(rows[column]));
      if (cell == label.text) return {column, rows.line()};
      if (!found && lower_case(cell) == heading) found = LabelColumn{column, rows.line()};
    }
    if (found) return *found;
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
        tagged_(dialect.tagged),
        rows_(text, dialect.separator, file),
        may_have_decimal_commas_(dialect.separator == ',' && !options.separator && !options.decimal),
        numbers_(chosen_columns(options, usual_kinds_.size(), file)) {
    if (options.label && !usual_kinds_.empty()) {
      label_ = find_labels(text, dialect.separator, *options.label, file);
      std::erase(numbers_, label_->column);
    }
    for (std::size_t column = 0; column < usual_kinds_.size() && options.columns.empty(); ++column) {
      if (!is_label(column) && usual_kinds_[column] == CellKind::number) numbers_.push_back(column);
    }
    table_.columns = numbers_;
    table_.has_times = std::ranges::count(usual_kinds_, CellKind::date) > 0;
  }

  CsvTable read(const Location& file) {
    while (rows_.next()) {
      if (!usual_kinds_.empty() && !numbers_.empty()) read_row();
    }
    if (table_.rows.lines.empty())
      throw pending_error_.value_or(InputError(file, "the file holds no rows of numbers"));
    if (label_) refuse_totals(file);
    refuse_missing_heading(file);
    const bool is_chosen = is_chosen_by_name_ || options_.states_columns();
    if (!header_.empty()) table_.headings = headings_at(table_.columns);
    for (std::size_t column = 0; column < usual_kinds_.size() && !is_chosen; ++column) {
      if (!is_label(column) && !std::ranges::binary_search(table_.columns, column))
        table_.left_out.insert(column);
    }
    if (is_chosen && !options_.states_columns()) question_new_columns(file);
    if (!is_chosen) leave_out_clocks(table_, options_);
    if (label_ || options_.rows_are_recordings)
      table_.rows.are_recordings = rows_are_recordings(table_, options_, file);
    const bool has_readings = !table_.rows.are_recordings && !options_.has_label_for_each_row;
    if (!is_chosen && !has_readings) keep_steps(table_, options_);
    if (!is_chosen) refuse_other_channels(file);
    if (!is_chosen) question_columns(table_, options_, file);
    if (has_readings) table_.rows.times = take_times();
    if (has_readings) put_oldest_first(table_, order_.verdict(header_), options_, file);
    table_.array.layout.axes = {table_.rows.lines.size(), table_.columns.size()};
    return std::move(table_);
  }

 private:
  bool has(CellKind kind) const { return std::ranges::find(cells_, kind, &Cell::kind) != cells_.end(); }

  bool is_label(std::size_t column) const { return label_ && label_->column == column; }

  bool is_missing(std::size_t column) const {
    return column >= cells_.size() || cells_[column].kind == CellKind::missing;
  }

  bool may_be_left_out(std::size_t column) const {
    return !options_.states_columns() && column < header_.size() && numbers_.size() > 1 &&
           (is_metadata_heading(header_[column]) || may_be_clock(header_[column]));
  }

  void refuse_totals(const Location& file) const {
    constexpr std::array words{"total", "totals", "sum", "grand total"};
    const std::string& last = table_.rows.labels.back();
    if (std::ranges::find(words, lower_case(last)) == words.end() ||
        std::ranges::count(table_.rows.labels, last) > 1)
      return;
    throw InputError({file.file, table_.rows.lines.back()},
                     "this row holds totals, and is not a recording; remove it");
  }

  /// The column at which a recording's padding starts. Rows that are readings have none.
  std::size_t end_of_values() const {
    if (!options_.rows_are_recordings.value_or(label_.has_value())) return SIZE_MAX;
    std::size_t end = table_.columns.front() + 1;
    for (const std::size_t column : table_.columns) {
      if (column < cells_.size() && cells_[column].kind != CellKind::missing) end = std::max(end, column + 1);
    }
    return end;
  }

  std::string expected(std::size_t column, std::string_view what) const {
    return fmt::format("column {} holds {}; expected {}", column + 1, in_quotes(rows_[column]), what);
  }

  /// Empty if the row is a valid row of data.
  std::string why_not_data() const {
    if (label_ && !options_.labels_events &&
        (label_->column >= rows_.size() || rows_[label_->column].empty()))
      return fmt::format("column {} has no label", label_->column + 1);
    const std::size_t end = end_of_values();
    for (const std::size_t column : table_.columns) {
      if (column >= end || (column < cells_.size() && cells_[column].kind == CellKind::number)) continue;
      if (is_missing(column) && may_be_left_out(column)) continue;
      if (column >= cells_.size() || rows_[column].empty())
        return fmt::format("column {} is empty", column + 1);
      const Cell other = read_cell(rows_[column], decimal_ == '.' ? ',' : '.');
      return expected(column, other.kind == CellKind::number ? "the decimal mark of the others" : "a number");
    }
    for (std::size_t at = 0; at < tags_.size(); ++at) {
      const std::size_t column = tagged_[at];
      if (!is_missing(column) && tag_of(rows_[column]) != tags_[at] &&
          std::ranges::count(table_.columns, column) > 0)
        return expected(column, fmt::format("a number after {}, as in the first row", in_quotes(tags_[at])));
    }
    return options_.states_columns() ? "" : why_not_usual();
  }

  /// The same for the cells that are not part of the frame.
  std::string why_not_usual() const {
    // A row of totals starts with a word where the others have their time.
    if (!is_label(0) && !is_missing(0) && cells_[0].kind != usual_kinds_[0]) {
      if (usual_kinds_[0] == CellKind::date) return expected(0, "a date or time");
      if (usual_kinds_[0] == CellKind::number && cells_[0].kind == CellKind::word)
        return expected(0, "a number");
    }
    for (std::size_t column = 0; column < cells_.size(); ++column) {
      if (cells_[column].kind == CellKind::number && !is_label(column) &&
          (column >= usual_kinds_.size() || usual_kinds_[column] != CellKind::number) &&
          !may_be_left_out(column))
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
    return std::ranges::max(numbers_) < cells_.size() && std::ranges::adjacent_find(
                                                             numbers_,
                                                             [&](std::size_t a, std::size_t b) {
                                                               return cells_[b].value != cells_[a].value + 1;
                                                             }) == numbers_.end();
  }

  /// A header has text in the columns of numbers. There may be several: the names, then the units.
  bool is_header() const {
    if (label_ && label_->column < rows_.size()) {
      // The steps of a recording are often headed by their numbers.
      if (rows_.line() == label_->header_line || is_metadata_heading(rows_[label_->column])) return true;
      const bool gives_units = !headings_.empty() && rows_[label_->column].empty() && !has(CellKind::number);
      if (gives_units && table_.rows.lines.empty()) return true;
      const bool labels_are_numbers =
          label_->column < usual_kinds_.size() && usual_kinds_[label_->column] == CellKind::number;
      if (labels_are_numbers && cells_[label_->column].kind == CellKind::word && counts_steps()) return true;
    }
    if (cells_.size() <= std::ranges::max(numbers_)) return false;
    if (options_.header == true && headings_.empty()) return true;
    if (rows_[0].empty() && counts_from(1) && usual_kinds_[0] != CellKind::missing) return true;
    if (has(CellKind::number) || (usual_kinds_[0] == CellKind::date && cells_[0].kind == CellKind::date))
      return false;
    return std::ranges::any_of(numbers_, [&](std::size_t at) { return cells_[at].kind >= CellKind::date; });
  }

  /// A title or a closing note. In a table of labels, a label without its numbers would look the same.
  bool is_note() const {
    if (has(CellKind::number) || cells_.size() >= std::max<std::size_t>(usual_kinds_.size(), 2)) return false;
    const bool starts_file = table_.rows.lines.empty() && headings_.empty();
    if (cells_[0].kind == CellKind::word) return starts_file || usual_kinds_[0] != CellKind::word;
    return starts_file && usual_kinds_.size() > 1 && cells_[0].kind != usual_kinds_[0];
  }

  bool holds_no_values() const {
    return std::ranges::all_of(cells_, [](const Cell& cell) { return cell.kind == CellKind::missing; });
  }

  /// A tagged number is data only where the usual row has one. The first row's tags stand in for a header.
  void read_tags() {
    const auto is_tagged = [&](std::size_t at) {
      return at < cells_.size() && cells_[at].kind == CellKind::tagged;
    };
    const bool is_first = tags_.empty() && !tagged_.empty() && cells_.size() >= usual_kinds_.size() &&
                          std::ranges::all_of(tagged_, is_tagged);
    for (const std::size_t column : tagged_) {
      if (is_first) tags_.emplace_back(tag_of(rows_[column]));
      if (is_tagged(column)) cells_[column].kind = CellKind::number;
    }
    for (Cell& cell : cells_) {
      if (cell.kind == CellKind::tagged) cell.kind = CellKind::word;
    }
    if (!is_first || tagged_ != numbers_ || channel_names(tags_).empty()) return;
    header_.assign(usual_kinds_.size(), "");
    for (std::size_t at = 0; at < tags_.size(); ++at) header_[tagged_[at]] = tags_[at];
    choose_by_headings();
  }

  void read_row() {
    cells_.resize(rows_.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i] = read_cell(rows_[i], decimal_);
    if (has(CellKind::tagged)) read_tags();
    if (label_ && rows_.line() < label_->header_line) return;
    follows_gap_ = follows_gap_ || rows_.follows_gap();
    if (options_.splits_at_gaps && holds_no_values()) {
      follows_gap_ = true;
      return;
    }
    if (table_.rows.lines.empty() && is_header()) {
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
    const bool at_top = table_.rows.lines.empty();
    // Files that were joined repeat their header.
    if (is_header() && headings_.contains(first_heading())) return;
    has_title_ = has_title_ || (at_top && is_note());
    if (at_top && is_note()) return;
    // The error waits, since this row is harmless if a header or the end of the file follows it.
    const bool may_be_header = at_top && headings_.empty() && has(CellKind::word);
    const char* remedy =
        may_be_header ? "If this row is a header, set 'header: true'" : "Correct the file, or set 'columns'";
    if (holds_no_values() && cells_.size() > 1)
      remedy = "If such rows lie between recordings, set 'blank_lines: split' under `data`";
    if (!pending_error_) pending_error_.emplace(rows_.where(), fmt::format("{}. {}", cause, remedy));
    if (!at_top && !is_note()) throw InputError(*pending_error_);
  }

  std::string first_heading() const {
    return numbers_[0] < rows_.size() ? std::string{without_stamp(rows_[numbers_[0]])} : "";
  }

  std::vector<std::string> headings_at(const std::vector<std::size_t>& columns) const {
    std::vector<std::string> headings(columns.size());
    for (std::size_t at = 0; at < columns.size(); ++at) {
      if (columns[at] < header_.size()) headings[at] = header_[columns[at]];
    }
    return headings;
  }

  /// Of several rows of text, a later one gives units, unless the earlier one was only a title.
  void read_header() {
    std::vector<std::string> row(rows_.size());
    for (std::size_t column = 0; column < row.size(); ++column)
      row[column] = composed(as_utf8(trimmed(without_stamp(rows_[column]))));
    const std::vector<std::string>& wanted =
        options_.headings.empty() ? options_.learned_channels : options_.headings;
    const bool is_known = (label_ && rows_.line() == label_->header_line) ||
                          (!wanted.empty() && missing_heading(wanted, row).empty()) ||
                          std::ranges::any_of(row, is_metadata_heading);
    if (header_.empty() || (!header_is_known_ && (is_known || rows_.follows_gap()))) {
      header_ = std::move(row);
      header_is_known_ = is_known;
      choose_by_headings();
    }
    headings_.emplace(first_heading());
    pending_error_.reset();
  }

  /// Takes the columns that the config names, or else those that were learned, or else all that are data.
  void choose_by_headings() {
    table_.has_times = table_.has_times || std::ranges::any_of(header_, names_time);
    table_.columns = numbers_;
    if (options_.columns.empty()) {
      // pandas and R leave the heading of their row numbers empty.
      std::erase_if(table_.columns, [&](std::size_t column) {
        return column < header_.size() &&
               (is_metadata_heading(header_[column]) || (column == 0 && header_[0].empty()));
      });
      if (table_.columns.empty()) table_.columns = {numbers_.front()};
    }
    const std::vector<std::string>& learned = options_.learned_channels;
    const std::vector<std::string>& stated = options_.headings;
    const std::vector<std::string> own = stated.empty() ? headings_at(table_.columns) : stated;
    // `columns` overrules the learned headings, unless it only has them in another order.
    const bool follows = !learned.empty() && missing_heading(learned, header_).empty() &&
                         (!options_.states_columns() || options_.follows_same_item ||
                          (own.size() == learned.size() && missing_heading(learned, own).empty()));
    is_chosen_by_name_ = follows || (!stated.empty() && missing_heading(stated, header_).empty());
    if (is_chosen_by_name_) table_.columns = find_headings(follows ? learned : stated, header_);
  }

  void refuse_missing_heading(const Location& file) const {
    if (is_chosen_by_name_ || options_.headings.empty()) return;
    throw InputError(file, header_.empty() ? "there is no header, so give 'columns' as numbers from 1"
                                           : missing_heading(options_.headings, header_));
  }

  void question_new_columns(const Location& file) {
    const std::set<std::size_t> chosen(table_.columns.begin(), table_.columns.end());
    std::vector<std::string> added;
    for (const std::size_t column : numbers_) {
      if (!chosen.contains(column) && column < header_.size() && !header_[column].empty() &&
          !may_be_left_out(column))
        added.push_back(header_[column]);
    }
    if (added.empty()) return;
    if (options_.follows_same_item) {
      throw InputError(
          file, fmt::format("the files before this one have no {}; set 'columns' to those that all have",
                            abridged(added)));
    }
    table_.warnings.push_back("these columns were not learned, and are left out: " + abridged(added));
  }

  /// A lone channel cannot be taken for another, so its heading may differ.
  void refuse_other_channels(const Location& file) const {
    const std::vector<std::string>& learned = options_.learned_channels;
    if (learned.empty() || table_.rows.are_recordings || (learned.size() == 1 && table_.columns.size() == 1))
      return;
    const auto is_name = [](const std::string& heading) { return !number_from<double>(heading); };
    if (std::ranges::none_of(table_.headings, is_name)) return;
    throw InputError(
        file, fmt::format("{}. The channels are {}, as in the data before this; correct the header, or "
                          "set 'columns' to those that stand for them",
                          missing_heading(learned, header_), abridged(learned)));
  }

  void read_data() {
    // A first row of 0, 1, 2... may be a header, unless the second row continues the count.
    if (row_of_column_numbers_ && table_.rows.lines.size() == 1 &&
        rows_[0] != std::to_string(usual_kinds_.size())) {
      throw InputError(
          *row_of_column_numbers_,
          "this row may be a frame, or the numbers of the columns; set 'header: false' or 'header: true'");
    }
    if (pending_error_) throw InputError(*pending_error_);
    if (table_.rows.lines.empty() && headings_.empty()) check_first_row();
    const std::size_t end = end_of_values();
    for (const std::size_t column : table_.columns)
      append_number(table_.array, column < end && !is_missing(column) ? cells_[column].value : std::nan(""));
    if (std::exchange(follows_gap_, false) && !table_.rows.lines.empty())
      table_.rows.after_gaps.push_back(table_.rows.lines.size());
    if (label_)
      table_.rows.labels.push_back(
          plain_label(label_->column < rows_.size() ? rows_[label_->column] : "", decimal_));
    table_.rows.lines.push_back(rows_.line());
    if (!order_.has_enough()) note_times();
    if (table_.rows.lines.size() == 1) choose_time_columns();
    keep_time();
    if (table_.rows.lines.size() > limits::sequence_frames ||
        table_.array.bytes.size() > limits::data_bytes) {
      throw InputError(rows_.where(), fmt::format("the table is past the limit of {} frames or {} bytes",
                                                  limits::sequence_frames, limits::data_bytes));
    }
  }

  /// A lone column is the data, and times stand near an end of a wide table.
  void note_times() {
    constexpr std::size_t per_end = 32;
    const std::size_t width = usual_kinds_.size();
    for (std::size_t column = 0; width > 1 && column < std::min(width, cells_.size()); ++column) {
      if (is_label(column) || (column >= per_end && column + per_end < width)) continue;
      if (cells_[column].kind == CellKind::number) order_.add_number(column, cells_[column].value);
      if (cells_[column].kind == CellKind::date) order_.add_date(rows_[column]);
      if (cells_[column].kind == CellKind::word) order_.add_word(rows_[column]);
    }
    order_.end_row();
  }

  /// A date and a time of day may have a column each. Without either, a column of numbers may be the clock.
  void choose_time_columns() {
    for (std::size_t column = 0; column < cells_.size() && usual_kinds_.size() > 1; ++column) {
      const CellKind kind = cells_[column].kind;
      if (is_label(column)) continue;
      const bool names_month = kind == CellKind::word && month_in(rows_[column]) &&
                               rows_[column].find_first_of("0123456789") != std::string_view::npos;
      const bool adds_hour = date_columns_.size() == 1 &&
                             rows_[date_columns_[0]].find(':') == std::string_view::npos &&
                             rows_[column].find(':') <= 2;
      if ((kind == CellKind::date || names_month) && (date_columns_.empty() || adds_hour))
        date_columns_.push_back(column);
      if (kind == CellKind::number && !clock_column_ && column < header_.size() &&
          names_time(header_[column]))
        clock_column_ = column;
    }
  }

  void keep_time() {
    if (clock_column_)
      clock_.push_back(is_missing(*clock_column_) ? std::nan("") : cells_[*clock_column_].value);
    if (date_columns_.empty()) return;
    std::string text;
    for (const std::size_t column : date_columns_) (text += ' ') += is_missing(column) ? "" : rows_[column];
    dates_.add(text);
  }

  RowTimes take_times() {
    if (RowTimes dates = dates_.take(); !dates.values.empty()) {
      dates.heading = headings_at(date_columns_).front();
      return dates;
    }
    if (!clock_column_ || std::ranges::count(table_.columns, *clock_column_) > 0) return {};
    return times_from_numbers(std::move(clock_), header_[*clock_column_]);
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
  std::vector<std::size_t> tagged_;
  std::vector<std::string> tags_;  ///< Of those columns, in the first row of data.
  CsvRows rows_;
  bool may_have_decimal_commas_;      ///< Although commas were taken for separators.
  std::vector<std::size_t> numbers_;  ///< The columns that may be data, whatever their headings say.
  std::optional<LabelColumn> label_;
  std::vector<std::string> header_;  ///< The row that names the columns.
  bool header_is_known_ = false;     ///< It has a heading that was expected, so it is no title.
  bool is_chosen_by_name_ = false;
  bool follows_gap_ = false;
  std::vector<Cell> cells_;
  std::set<std::string> headings_;           ///< Of the first column of numbers, in every row of the header.
  std::optional<InputError> pending_error_;  ///< About an earlier row. Thrown if data follows.
  std::optional<Location> row_of_column_numbers_;
  bool has_title_ = false;
  RowOrder order_;
  std::vector<std::size_t> date_columns_;
  DateColumn dates_;
  std::optional<std::size_t> clock_column_;
  std::vector<double> clock_;
  CsvTable table_;
};

}  // namespace

CsvTable read_csv(std::string_view text, const CsvOptions& options, const Location& file) {
  CsvDialect dialect = find_dialect(text, options, file);
  if (options.rows_are_recordings.value_or(options.label.has_value())) add_longer_rows(text, dialect, file);
  return TableReader(text, dialect, options, file).read(file);
}

std::string plain_label(std::string_view text, char decimal) {
  text = trimmed(text);
  const Cell cell = text.find(decimal) == std::string_view::npos ? Cell{} : read_cell(text, decimal);
  if (cell.kind == CellKind::number && cell.value == std::floor(cell.value))
    return fmt::format("{}", cell.value);
  return composed(as_utf8(text));
}

}  // namespace tapline
