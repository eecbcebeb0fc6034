#include "sim/patterns/csv_dialect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/patterns/csv_rows.hpp"

namespace tapline {
namespace {

/// The last lines, since titles and headers come first.
std::string_view sample_of(std::string_view text) {
  constexpr std::size_t least_bytes = 1U << 16U;
  const std::size_t last_digit = text.find_last_of("0123456789");
  const std::size_t end = last_digit == std::string_view::npos ? text.size() : last_digit;
  return end < least_bytes ? text : text.substr(text.find_last_of("\r\n", end - least_bytes) + 1);
}

/// The commonest form of row under one separator, and how much of the sample it reads as numbers.
struct Reading {
  std::size_t number_bytes = 0;
  std::vector<CellKind> columns;
};

Reading try_separator(std::string_view sample, char separator) {
  std::map<std::vector<CellKind>, std::size_t> forms;
  try {
    for (CsvRows rows(sample, separator, {}); rows.next();) {
      std::vector<CellKind> form;
      std::size_t number_bytes = 0;
      for (std::size_t column = 0; column < rows.size(); ++column) {
        const CellKind kind = read_cell(rows[column], '.').kind;
        const bool is_number =
            kind == CellKind::number || read_cell(rows[column], ',').kind == CellKind::number;
        // A faulty cell stands where a number should, and is reported when the rows are read.
        form.push_back(is_number || kind == CellKind::faulty ? CellKind::number : kind);
        // In `1, 2` the comma separates, although `1,` could be a number.
        const bool ends_in_separator = separator == ' ' && rows[column].ends_with(',');
        if (is_number && !ends_in_separator) number_bytes += rows[column].size();
      }
      forms[form] += number_bytes;
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): reported if this separator wins
  }
  Reading best;
  for (const auto& [form, number_bytes] : forms) {
    if (number_bytes > best.number_bytes) best = {number_bytes, form};
  }
  return best;
}

CsvDialect find_separator(std::string_view text, const CsvOptions& options) {
  const std::string_view sample = sample_of(text);
  if (options.separator) return {*options.separator, '.', try_separator(sample, *options.separator).columns};
  CsvDialect dialect;
  std::size_t best_bytes = 0;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    if (separator == options.decimal) continue;
    Reading reading = try_separator(sample, separator);
    // `1,5` is two cells, unless the user says that it is one.
    if (reading.columns.size() < 2 || reading.number_bytes <= best_bytes) continue;
    best_bytes = reading.number_bytes;
    dialect = {separator, '.', std::move(reading.columns)};
  }
  if (best_bytes > 0) return dialect;
  const char separator = options.decimal == ',' ? ';' : ',';
  return {separator, '.', try_separator(sample, separator).columns};
}

/// What the cells so far show about the decimal mark.
struct DecimalEvidence {
  std::optional<char> settled;  ///< By a cell that only one mark can explain.
  std::string either;           ///< The first cell such as 1.234, whose mark may group thousands.
  Location either_at;
  bool unmarked = false;

  void add(const CsvRows& rows, std::size_t column) {
    const Cell with_point = read_cell(rows[column], '.');
    const Cell with_comma = read_cell(rows[column], ',');
    if (settled || (with_point.kind != CellKind::number && with_comma.kind != CellKind::number)) return;
    if (with_point.kind != with_comma.kind) {
      settled = with_point.kind == CellKind::number ? '.' : ',';
    } else if (with_point.value == with_comma.value) {
      unmarked = true;
    } else if (either.empty()) {
      either = rows[column];
      either_at = rows.where();
    }
  }
};

char find_decimal(std::string_view text, const CsvDialect& dialect, const Location& file) {
  const bool points_are_usual = dialect.separator != ';';
  const auto lacks = [&](char mark) { return text.find(mark) == std::string_view::npos; };
  if (dialect.separator == ',' ? lacks('"') : lacks(',') && lacks('.')) return '.';
  DecimalEvidence seen;
  for (CsvRows rows(text, dialect.separator, file); !seen.settled && rows.next();) {
    if (rows.size() != dialect.columns.size()) continue;
    for (std::size_t column = 0; column < rows.size(); ++column) {
      if (dialect.columns[column] == CellKind::number) seen.add(rows, column);
    }
  }
  if (seen.settled || seen.either.empty()) return seen.settled.value_or('.');
  const char mark = seen.either.find(',') == std::string::npos ? '.' : ',';
  // If every number has the mark, the two readings differ by one factor, which scaling removes.
  if (!seen.unmarked || (mark == '.' && points_are_usual)) return mark;
  throw InputError(seen.either_at, fmt::format("the '{}' in '{}' may mark decimals or group thousands; set "
                                               "'decimal: point' or 'decimal: comma'",
                                               mark, seen.either));
}

}  // namespace

CsvDialect find_dialect(std::string_view text, const CsvOptions& options, const Location& file) {
  CsvDialect dialect = find_separator(text, options);
  dialect.decimal = options.decimal ? *options.decimal : find_decimal(text, dialect, file);
  return dialect;
}

}  // namespace tapline
