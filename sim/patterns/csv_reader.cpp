#include "sim/patterns/csv_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "modules/core/limits.hpp"
#include "sim/patterns/csv_dialect.hpp"
#include "sim/patterns/csv_rows.hpp"
#include "sim/text/lists.hpp"
#include "topologies/config/text.hpp"

namespace tapline {
namespace {

/// Holds bytes for as long as every value is one, since doubles take eight times the room.
void append_value(DecodedArray& array, double value) {
  const auto append_double = [&](double wide) {
    array.bytes.append(std::bit_cast<std::array<char, sizeof wide>>(wide).data(), sizeof wide);
  };
  if (array.layout.type.bytes == 1) {
    if (value >= 0 && value <= 255 && value == static_cast<int>(value)) {
      array.bytes.push_back(static_cast<char>(static_cast<int>(value)));
      return;
    }
    array.layout.type = {'f', sizeof value};
    for (const char byte : std::exchange(array.bytes, {})) append_double(static_cast<std::uint8_t>(byte));
  }
  append_double(value);
}

/// Whether a heading, such as `Time (s)`, says that its numbers are about the row and no part of it.
bool names_bookkeeping(std::string_view heading) {
  constexpr std::array words{"time", "timestamp", "date", "datetime", "index", "label"};
  return std::ranges::find(words, lower_case(trimmed(heading.substr(0, heading.find_first_of("(["))))) !=
         words.end();
}

/// Sorts rows into titles, a header, data and a footer. A row with numbers is dropped only if it is plainly
/// not data.
class TableReader {
 public:
  TableReader(std::string_view text, const CsvOptions& options, const Location& file)
      : options_(options),
        dialect_(find_dialect(text, options, file)),
        rows_(text, dialect_.separator, file),
        file_(file),
        used_(options.columns) {
    for (std::size_t column = 0; column < width() && options.columns.empty(); ++column) {
      if (dialect_.columns[column] == CellKind::number) used_.push_back(column);
    }
  }

  DecodedArray read() {
    while (rows_.next()) {
      cells_.resize(rows_.size());
      for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i] = read_cell(rows_[i], dialect_.decimal);
      if (frames_ == 0) {
        read_top_row();
      } else {
        read_later_row();
      }
    }
    if (frames_ == 0 && doubt_) throw InputError(*doubt_);
    if (frames_ == 0) throw InputError(file_, "the file holds no rows of numbers");
    array_.layout.axes = {frames_, used_.size()};
    return std::move(array_);
  }

 private:
  std::size_t width() const { return dialect_.columns.size(); }
  bool has(CellKind kind) const { return std::ranges::find(cells_, kind, &Cell::kind) != cells_.end(); }

  std::vector<std::string> row_text() const {
    std::vector<std::string> texts(rows_.size());
    for (std::size_t column = 0; column < rows_.size(); ++column) texts[column] = rows_[column];
    return texts;
  }

  /// Why the row is no row of data, or an empty text.
  std::string fault() const {
    for (const std::size_t column : used_) {
      if (column >= cells_.size())
        return fmt::format("this row has {} cells, but column {} is needed", cells_.size(), column + 1);
      if (cells_[column].kind == CellKind::empty) return fmt::format("column {} is empty", column + 1);
      if (cells_[column].kind != CellKind::number) return cell_fault(column, number_form(column));
    }
    if (!options_.columns.empty()) return "";
    // Under a wider header, some rows may end in a remark.
    if (cells_.size() > std::max(width(), header_.size()) || used_.empty()) {
      return fmt::format("this row has {} cells, but the rows of numbers have {}", cells_.size(), width());
    }
    if (dialect_.columns[0] == CellKind::time && cells_[0].kind != CellKind::time)
      return cell_fault(0, "a date or time");
    for (std::size_t column = 0; column < cells_.size(); ++column) {
      const bool takes_numbers = column < width() && dialect_.columns[column] == CellKind::number;
      if (!takes_numbers && cells_[column].kind == CellKind::number) {
        return cell_fault(column, "no number, as in the other rows");
      }
    }
    return "";
  }

  std::string number_form(std::size_t column) const {
    const bool uses_points = dialect_.decimal == '.';
    if (read_cell(rows_[column], uses_points ? ',' : '.').kind != CellKind::number) return "a number";
    return uses_points ? "a decimal point, as elsewhere" : "a decimal comma, as elsewhere";
  }

  std::string cell_fault(std::size_t column, std::string_view expected) const {
    return fmt::format("column {} holds {}; expected {}", column + 1, in_quotes(rows_[column]), expected);
  }

  /// Whether the cells from `first` on are 0, 1, 2..., as pandas names the columns of an array.
  bool counts_from(std::size_t first) const {
    for (std::size_t column = first; column < rows_.size(); ++column) {
      if (rows_[column] != std::to_string(column - first)) return false;
    }
    return rows_.size() == width();
  }

  bool is_header() const {
    if (options_.header == true && header_.empty() && cells_.size() >= width() && width() > 0) return true;
    if (width() > 1 && rows_[0].empty() && counts_from(1) && dialect_.columns[0] != CellKind::empty)
      return true;
    return has(CellKind::label) && !has(CellKind::number) && cells_.size() >= width() && cells_.size() > 1;
  }

  /// There may be several: a wide title, the names, the units.
  void read_header() {
    // pandas and R head their row numbers with an empty cell.
    numbered_rows_ = rows_[0].empty() && (header_.empty() || numbered_rows_);
    header_ = row_text();
    doubt_.reset();
    for (std::size_t column = 0; column < header_.size(); ++column) {
      if (names_bookkeeping(header_[column])) bookkeeping_.insert(column);
    }
  }

  void read_top_row() {
    if (is_header()) {
      read_header();
      return;
    }
    const std::string cause = fault();
    if (cause.empty()) {
      start_data();
    } else if (has(CellKind::number) ||
               (cells_.size() == width() && !has(CellKind::label) && is_missing_row())) {
      const bool is_setting = cells_[0].kind == CellKind::label && cells_.size() < width() &&
                              header_.empty() && dialect_.columns[0] != CellKind::label;
      if (!is_setting) doubt_top_row(cause);
    } else {
      lone_title_ = cells_.size() == 1;
    }
  }

  /// NaN and its like, but not a title that starts with a digit, which has spaces, nor a row of units.
  bool is_missing_row() const {
    return has(CellKind::faulty) && rows_[0].find(' ') == std::string_view::npos &&
           rows_[cells_.size() - 1] != "-";
  }

  /// Settings above a header may hold numbers. With no header after it, the row is faulty data.
  void doubt_top_row(const std::string& cause) {
    if (doubt_) return;
    doubt_.emplace(rows_.where(), header_.empty() && has(CellKind::label)
                                      ? cause + "; if this row is a header, set 'header: true'"
                                      : cause);
  }

  void start_data() {
    if (doubt_) throw InputError(*doubt_);
    if (lone_title_ && header_.empty()) check_two_columns();
    if (options_.columns.empty()) leave_out_columns();
    if (!options_.header && header_.empty() && width() >= 3 && counts_from(0)) counting_row_ = rows_.where();
    append_row();
  }

  void check_two_columns() const {
    if (dialect_.separator != ',' || options_.separator || options_.decimal || used_.size() != 2 ||
        width() != 2)
      return;
    if (rows_[1].find_first_not_of("0123456789") != std::string_view::npos ||
        rows_[0].find('.') != std::string_view::npos)
      return;
    throw InputError(rows_.where(),
                     fmt::format("under a heading of one cell, '{},{}' may be one number or two; set "
                                 "'decimal: comma' or 'separator: comma'",
                                 rows_[0], rows_[1]));
  }

  void leave_out_columns() {
    const auto is_left_out = [&](std::size_t column) {
      return bookkeeping_.contains(column) || (column == 0 && numbered_rows_);
    };
    if (!std::ranges::all_of(used_, is_left_out)) std::erase_if(used_, is_left_out);
    std::vector<std::string> left_out;
    for (std::size_t column = 0; column < width(); ++column) {
      if (dialect_.columns[column] != CellKind::empty && !std::ranges::binary_search(used_, column)) {
        left_out.push_back(std::to_string(column + 1));
      }
    }
    if (left_out.empty()) return;
    array_.warnings.push_back(
        fmt::format("{}: these columns hold times, labels or row numbers, and are left out of the frames: "
                    "{}; set 'columns' to choose",
                    file_.text(), abridged(left_out)));
  }

  void read_later_row() {
    const std::string cause = fault();
    if (!cause.empty() && row_text() == header_) return;
    if (cause.empty() && !doubt_) {
      check_counting_row();
      append_row();
      return;
    }
    // A note is a footer if no data follows it.
    const bool is_note = !has(CellKind::number) && cells_[0].kind == CellKind::label &&
                         (cells_.size() < width() || width() == 1);
    if (!doubt_) doubt_.emplace(rows_.where(), cause);
    if (!is_note) throw InputError(*doubt_);
  }

  /// A first row of 0, 1, 2... is plainly data only if the second counts on.
  void check_counting_row() const {
    if (frames_ != 1 || !counting_row_ || rows_[0] == std::to_string(width())) return;
    throw InputError(*counting_row_,
                     "this row may be a frame, or the numbers of the columns; set 'header: false' "
                     "or 'header: true'");
  }

  void append_row() {
    for (const std::size_t column : used_) append_value(array_, cells_[column].value);
    if (++frames_ > limits::sequence_frames || array_.bytes.size() > limits::data_bytes) {
      throw InputError(rows_.where(), fmt::format("the table is past the limit of {} frames or {} bytes",
                                                  limits::sequence_frames, limits::data_bytes));
    }
  }

  const CsvOptions& options_;
  CsvDialect dialect_;
  CsvRows rows_;
  Location file_;
  std::vector<std::size_t> used_;
  std::vector<Cell> cells_;
  std::vector<std::string> header_;
  std::optional<InputError> doubt_;  ///< About an earlier row, which is a fault if data follows it.
  std::set<std::size_t> bookkeeping_;
  bool numbered_rows_ = false;
  bool lone_title_ = false;
  std::optional<Location> counting_row_;
  std::uint64_t frames_ = 0;
  DecodedArray array_;
};

}  // namespace

DecodedArray read_csv(std::string_view text, const CsvOptions& options, const Location& file) {
  return TableReader(text, options, file).read();
}

}  // namespace tapline
