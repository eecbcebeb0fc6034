#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/patterns/csv_reader.hpp"
#include "sim/patterns/numbers.hpp"

namespace tapline {
namespace {

std::vector<double> column_of(const Table& table, std::size_t index) {
  std::vector<double> values(table.lines.size());
  for (std::size_t row = 0; row < values.size(); ++row)
    values[row] = number_at(table.array, row * table.columns.size() + index);
  return values;
}

/// The step by which a column rises in every row, or 0 if it does not. Steps may differ by 5%, since times
/// are often rounded.
double step_of(const Table& table, std::size_t index) {
  const auto at = [&](std::size_t row) { return number_at(table.array, row * table.columns.size() + index); };
  const std::size_t last = table.lines.size() - 1;
  const double step = last < 2 ? 0 : (at(last) - at(0)) / static_cast<double>(last);
  for (std::size_t row = 0; row < last && step > 0; ++row) {
    if (std::abs(at(row + 1) - at(row) - step) > step / 20) return 0;
  }
  return step;
}

bool is_whole(const std::vector<double>& values) {
  return std::ranges::all_of(values, [](double value) { return value == std::floor(value); });
}

/// Whether a column may hold class labels: it has small whole numbers that vary, and the other columns either
/// all have fractions or are as many as the pixels of a square picture.
bool may_be_class(const Table& table, std::size_t index) {
  const std::vector<double> values = column_of(table, index);
  const auto [low, high] = std::ranges::minmax(values);
  const std::size_t others = table.columns.size() - 1;
  if (others < 4 || low == high || low < -1 || high >= 100 || !is_whole(values)) return false;
  if (others >= 64 && is_whole({std::sqrt(static_cast<double>(others))})) return true;
  for (std::size_t other = 0; other <= others; ++other) {
    if (other != index && is_whole(column_of(table, other))) return false;
  }
  return true;
}

void leave_out(Table& table, std::size_t index) {
  drop_column(table.array, index, table.columns.size());
  table.left_out.insert(table.columns[index]);
  table.columns.erase(table.columns.begin() + static_cast<std::ptrdiff_t>(index));
}

/// `index` must be the first or the last column of numbers.
[[noreturn]] void refuse_column(const Table& table, std::size_t index, std::string_view reason,
                                const Location& file) {
  const std::size_t first = table.columns.front() + 1;
  const std::string others = index == 0 ? fmt::format("{}..", table.columns[1] + 1)
                                        : fmt::format("{}..{}", first, table.columns[index - 1] + 1);
  throw InputError(
      file, fmt::format("column {} {}; set 'columns: {}' to leave it out, or 'columns: {}..' to keep it",
                        table.columns[index] + 1, reason, others, first));
}

/// A column that rises steadily is taken for a time or a row number only if it comes first or rises by ones.
/// If the other columns rise by the same step, the data is a ramp, and all of it is kept.
void leave_out_row_counters(Table& table, bool has_header, const Location& file) {
  const bool leads = table.left_out.empty() || *table.left_out.begin() > table.columns[0];
  const bool is_long = table.lines.size() >= 10;
  const double step = step_of(table, 0);
  const std::size_t last = table.columns.size() - 1;
  if (step > 0 && last > 1 && step == step_of(table, 1) && step == step_of(table, last)) return;
  const std::vector<double> first = column_of(table, 0);
  if (step == 1 || (leads && step > 0)) {
    if (!has_header) refuse_column(table, 0, "only counts the rows, and no header says what it is", file);
    leave_out(table, 0);
  } else if (leads && is_long && std::ranges::is_sorted(first) &&
             *std::ranges::upper_bound(first.begin(), first.end() - 1, first[0]) < first.back()) {
    refuse_column(table, 0, "never falls, so it may be a time or a row's number", file);
  }
  // In a short and wide table, a column may rise by ones by chance.
  if (!has_header || (!is_long && table.lines.size() < 2 * table.columns.size())) return;
  for (std::size_t index = table.columns.size(); index-- > 0;) {
    if (table.columns.size() > 1 && step_of(table, index) == 1) leave_out(table, index);
  }
}

}  // namespace

void choose_columns(Table& table, bool has_header, const CsvOptions& options, const Location& file) {
  for (std::size_t index = table.columns.size(); index-- > 0;) {
    if (table.left_out.erase(table.columns[index]) > 0 && table.columns.size() > 1) leave_out(table, index);
  }
  if (table.columns.size() == 1 || options.pixels == table.columns.size()) return;
  // If each row is a recording, only a column of row numbers can be told apart from the values.
  if (!options.label || step_of(table, 0) == 1) leave_out_row_counters(table, has_header, file);
  if (options.label) return;
  for (const std::size_t index : {std::size_t{0}, table.columns.size() - 1}) {
    if (!has_header && may_be_class(table, index))
      refuse_column(table, index,
                    fmt::format("may be a class, as it holds only small whole numbers (under `data`, 'label: "
                                "{}' makes each row a recording of that class)",
                                table.columns[index] + 1),
                    file);
  }
  if (options.pixels == table.columns.size() - 1)
    refuse_column(table, 0, "may be a class, as there is one column more than 'size' has pixels", file);
}

}  // namespace tapline
