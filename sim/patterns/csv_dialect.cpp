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
  const std::size_t end = text.find_last_of("0123456789") + 1;
  return end < least_bytes ? text : text.substr(text.find_last_of("\r\n", end - least_bytes) + 1);
}

/// Under one separator, the form of row that holds the most text that reads as numbers, and how much.
std::pair<std::vector<CellKind>, std::size_t> usual_row(std::string_view sample, char separator) {
  std::map<std::vector<CellKind>, std::size_t> forms{{{}, 0}};
  try {
    for (CsvRows rows(sample, separator, {}); rows.next();) {
      std::vector<CellKind> form;
      std::size_t bytes = 0;
      bool is_split_wrongly = false;
      for (std::size_t column = 0; column < rows.size(); ++column) {
        const std::string_view cell = rows[column];
        const CellKind kind = read_cell(cell, '.').kind;
        const bool is_number = kind == CellKind::number || read_cell(cell, ',').kind == CellKind::number;
        // An amount stands where a number should, and is refused when the rows are read.
        form.push_back(is_number || kind == CellKind::amount ? CellKind::number : kind);
        if (is_number) bytes += cell.size();
        // Spaces do not separate `1, 2` or `1970 Q1,5`.
        const bool has_other =
            cell.ends_with(',') || (!is_number && cell.find_first_of(",;|\t") < cell.size());
        is_split_wrongly = is_split_wrongly || (separator == ' ' && has_other);
      }
      if (!is_split_wrongly) forms[form] += bytes;
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): reported if this separator wins
  }
  return *std::ranges::max_element(forms, {}, [](const auto& form) { return form.second; });
}

char find_separator(std::string_view sample, std::optional<char> decimal) {
  char best = decimal == ',' ? ';' : ',';
  std::size_t best_bytes = 0;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    const auto [form, bytes] = usual_row(sample, separator);
    // `1,5` is two cells, unless the user says that it is one.
    if (separator == decimal || form.size() < 2 || bytes <= best_bytes) continue;
    best = separator;
    best_bytes = bytes;
  }
  return best;
}

/// The first number that only one mark can explain settles it.
char find_decimal(std::string_view text, const CsvDialect& dialect, const Location& file) {
  const auto lacks = [&](char mark) { return text.find(mark) == std::string_view::npos; };
  if (dialect.separator == ',' ? lacks('"') : lacks(',') && lacks('.')) return '.';
  std::string either;
  Location either_at;
  bool all_marked = true;
  for (CsvRows rows(text, dialect.separator, file); rows.next();) {
    for (std::size_t column = 0; rows.size() == dialect.columns.size() && column < rows.size(); ++column) {
      if (dialect.columns[column] != CellKind::number) continue;
      const Cell point = read_cell(rows[column], '.');
      const Cell comma = read_cell(rows[column], ',');
      if (point.kind != CellKind::number && comma.kind != CellKind::number) continue;
      if (point.kind != comma.kind) return point.kind == CellKind::number ? '.' : ',';
      all_marked = all_marked && point.value != comma.value;
      if (point.value == comma.value || !either.empty()) continue;
      either = rows[column];
      either_at = rows.where();
    }
  }
  const char mark = either.find(',') == std::string::npos ? '.' : ',';
  // If every number has the mark, the two readings differ by one factor, which scaling removes.
  if (either.empty() || all_marked || (mark == '.' && dialect.separator != ';')) return mark;
  throw InputError(either_at, fmt::format("the '{}' in '{}' may mark decimals or group thousands; set "
                                          "'decimal: point' or 'decimal: comma'",
                                          mark, either));
}

}  // namespace

CsvDialect find_dialect(std::string_view text, const CsvOptions& options, const Location& file) {
  const std::string_view sample = sample_of(text);
  CsvDialect dialect{options.separator ? *options.separator : find_separator(sample, options.decimal)};
  dialect.columns = usual_row(sample, dialect.separator).first;
  dialect.decimal = options.decimal ? *options.decimal : find_decimal(text, dialect, file);
  return dialect;
}

}  // namespace tapline
