#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "modules/core/text.hpp"
#include "sim/patterns/csv_reader.hpp"
#include "sim/patterns/headings.hpp"
#include "sim/patterns/numbers.hpp"

namespace tapline {
namespace {

/// The step by which a column rises in every row, or 0 if it does not. Steps may differ by 5%, since times
/// are often rounded.
double step_of(const CsvTable& table, std::size_t index) {
  const auto at = [&](std::size_t row) { return number_at(table.array, row * table.columns.size() + index); };
  const std::size_t last = table.rows.lines.size() - 1;
  const double step = last < 2 ? 0 : (at(last) - at(0)) / static_cast<double>(last);
  for (std::size_t row = 0; row < last && step > 0; ++row) {
    if (std::abs(at(row + 1) - at(row) - step) > step / 20) return 0;
  }
  return step;
}

/// Whether a column may hold class labels: it has small whole numbers that vary, and the other columns either
/// all have fractions or are as many as the pixels of a square picture.
bool may_be_class(const CsvTable& table, std::size_t index) {
  const std::vector<double> values = column_of(table.array, table.columns.size(), index);
  const auto [low, high] = std::ranges::minmax(values);
  const std::size_t others = table.columns.size() - 1;
  if (others < 4 || low == high || low < -1 || high >= 100 || !are_whole(values)) return false;
  if (others >= 64 && are_whole({std::sqrt(static_cast<double>(others))})) return true;
  for (std::size_t other = 0; other <= others; ++other) {
    if (other != index && are_whole(column_of(table.array, table.columns.size(), other))) return false;
  }
  return true;
}

void leave_out(CsvTable& table, std::size_t index) {
  std::vector<std::size_t> kept(table.columns.size());
  std::iota(kept.begin(), kept.end(), 0);
  const auto offset = static_cast<std::ptrdiff_t>(index);
  kept.erase(kept.begin() + offset);
  keep_columns(table.array, table.columns.size(), kept);
  table.left_out.insert(table.columns[index]);
  table.columns.erase(table.columns.begin() + offset);
  table.headings.erase(table.headings.begin() + offset);
}

/// `index` must be the first or the last column of numbers.
[[noreturn]] void refuse_column(const CsvTable& table, std::size_t index, std::string_view reason,
                                const Location& file) {
  const std::size_t first = table.columns.front() + 1;
  const std::string others = index == 0 ? fmt::format("{}..", table.columns[1] + 1)
                                        : fmt::format("{}..{}", first, table.columns[index - 1] + 1);
  throw InputError(
      file, fmt::format("column {} {}; set 'columns: {}' to leave it out, or 'columns: {}..' to keep it",
                        table.columns[index] + 1, reason, others, first));
}

/// If the other columns rise by the same step, the data is a ramp.
void question_first_column(const CsvTable& table, const Location& file) {
  const bool leads = table.left_out.empty() || *table.left_out.begin() > table.columns[0];
  const double step = step_of(table, 0);
  const std::size_t last = table.columns.size() - 1;
  if (step > 0 && last > 1 && step == step_of(table, 1) && step == step_of(table, last)) return;
  if (step == 1 || (leads && step > 0 && !table.rows.are_recordings))
    refuse_column(table, 0, "only counts the rows, and no header says what it is", file);
  if (!leads || table.rows.are_recordings || table.rows.lines.size() < 10) return;
  const std::vector<double> first = column_of(table.array, table.columns.size(), 0);
  if (std::ranges::is_sorted(first) &&
      *std::ranges::upper_bound(first.begin(), first.end() - 1, first[0]) < first.back())
    refuse_column(table, 0, "never falls, so it may be a time, and no header says what it is", file);
}

/// Whether the headings are one word with different numbers, as the steps of a recording are.
bool are_numbered(const std::vector<std::string>& headings) {
  const auto word_of = [](std::string heading) {
    std::erase_if(heading, [](char letter) { return letter == '.' || (letter >= '0' && letter <= '9'); });
    return heading;
  };
  return std::ranges::adjacent_find(headings, std::not_equal_to{}, word_of) == headings.end();
}

void reverse_rows(CsvTable& table, std::size_t first, std::size_t end) {
  const std::size_t size = table.columns.size() * table.array.layout.type.bytes;
  for (; first + 1 < end; ++first) {
    char* const row = &table.array.bytes[first * size];
    std::swap_ranges(row, row + size, &table.array.bytes[--end * size]);
    std::swap(table.rows.lines[first], table.rows.lines[end]);
    if (!table.rows.labels.empty()) std::swap(table.rows.labels[first], table.rows.labels[end]);
    if (std::vector<double>& times = table.rows.times.values; !times.empty())
      std::swap(times[first], times[end]);
  }
}

bool has_width(const CsvTable& table, const CsvOptions& options) {
  return table.columns.size() == 1 || table.columns.size() == options.pixels.value_or(options.learned_pixels);
}

}  // namespace

void leave_out_clocks(CsvTable& table, const CsvOptions& options) {
  // Where what was learned has no headings, as in an old memory, its width must decide.
  const bool goes_by_width = options.learned_channels.empty() && options.learned_pixels > 0 && !options.label;
  const auto leave_out_each = [&](const auto& counts) {
    for (std::size_t index = 0; index < table.headings.size() && table.columns.size() > 1;) {
      if ((options.pixels || goes_by_width) && has_width(table, options)) return;
      if (counts(index)) {
        leave_out(table, index);
      } else {
        ++index;
      }
    }
  };
  leave_out_each([&](std::size_t index) {
    // Reading every column of a wide table would be slow, and a Unix time is large.
    return (may_be_clock(table.headings[index]) ||
            (!options.follows_old_memory && number_at(table.array, index) >= 1e9 &&
             !are_numbered(table.headings))) &&
           is_clock(table.headings[index], column_of(table.array, table.columns.size(), index));
  });
  if (!goes_by_width || options.pixels || table.columns.size() != options.learned_pixels + 1) return;
  leave_out_each(
      [&](std::size_t index) { return index == 0 ? step_of(table, 0) > 0 : step_of(table, index) == 1; });
}

bool rows_are_recordings(const CsvTable& table, const CsvOptions& options, const Location& file) {
  if (options.rows_are_recordings) return *options.rows_are_recordings;
  const std::size_t width = table.columns.size();
  if (options.pixels) return true;
  if (options.learned_pixels > 0) return options.learned_pixels == 1 && width > 1;
  const std::vector<std::string>& labels = table.rows.labels;
  std::size_t runs = 1;
  for (std::size_t row = 1; row < labels.size(); ++row) runs += labels[row] != labels[row - 1] ? 1 : 0;
  const bool are_named = width == 1 ? !table.headings.empty() : !are_numbered(table.headings);
  if (are_named && table.has_times && labels.size() >= 2 * runs) return false;
  constexpr std::size_t shortest_run = 5;
  constexpr std::size_t most_unnamed_channels = 12;
  if (labels.size() < shortest_run * runs ||
      (!are_named && !table.has_times && width > most_unnamed_channels))
    return true;
  throw InputError(file,
                   fmt::format("each row may be a recording of {0} frames, or one reading of {0} channels; "
                               "set 'rows: recordings' for {1} recordings, or 'rows: readings' for {2}, one "
                               "for each run of a label",
                               width, labels.size(), runs));
}

void keep_steps(CsvTable& table, const CsvOptions& options) {
  if (options.follows_old_memory || options.pixels == table.columns.size()) return;
  const std::vector<std::size_t> others = beside_numbered_run(table.headings);
  for (std::size_t left = others.size(); left > 0; --left) leave_out(table, others[left - 1]);
}

void put_oldest_first(CsvTable& table, RowOrder::Verdict order, const CsvOptions& options,
                      const Location& file) {
  if (!options.newest_first.value_or(order != RowOrder::Verdict::forwards)) return;
  if (!options.newest_first) {
    if (options.follows_old_memory) {
      table.warnings.emplace_back(
          "its times fall, but its rows are taken as they come, as when the memory was saved; "
          "set 'newest_first: true' to reverse them");
      return;
    }
    if (order == RowOrder::Verdict::both)
      throw InputError(
          file,
          "one column of times falls and another rises; set 'newest_first: true' or 'newest_first: false'");
    table.warnings.emplace_back(
        "its times fall, so its rows are read from the last up; set 'newest_first: false' to take them as "
        "they come");
  }
  const TableRows& rows = table.rows;
  for (std::size_t first = 0, end = 1; first < rows.lines.size(); ++end) {
    if (end == rows.lines.size() ||
        (!rows.labels.empty() && !options.labels_events && rows.labels[end] != rows.labels[first]) ||
        (options.splits_at_gaps && std::ranges::binary_search(rows.after_gaps, end)))
      reverse_rows(table, std::exchange(first, end), end);
  }
}

void question_columns(CsvTable& table, const CsvOptions& options, const Location& file) {
  if (has_width(table, options)) return;
  if (table.headings.empty()) {
    question_first_column(table, file);
  } else if (!options.caller_seeks_clocks && step_of(table, 0) == 1 && step_of(table, 1) != 1) {
    table.warnings.push_back(
        fmt::format("the channel {} rises by one in each row; if it only counts them, leave "
                    "it out with 'columns'",
                    in_quotes(table.headings[0])));
  }
  if (options.label) return;
  for (const std::size_t index : {std::size_t{0}, table.columns.size() - 1}) {
    if (table.headings.empty() && may_be_class(table, index))
      refuse_column(table, index,
                    fmt::format("may be a class, as it holds only small whole numbers (under `data`, 'label: "
                                "{}' makes it the label)",
                                table.columns[index] + 1),
                    file);
  }
  if (options.pixels == table.columns.size() - 1)
    refuse_column(table, 0, "may be a class, as there is one column more than 'size' has pixels", file);
}

}  // namespace tapline
