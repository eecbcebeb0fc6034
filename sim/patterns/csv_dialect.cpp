#include "sim/patterns/csv_dialect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "modules/core/text.hpp"
#include "sim/patterns/clocks.hpp"
#include "sim/patterns/csv_rows.hpp"

namespace tapline {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

/// In lower case, with plain spaces and minus signs.
std::string tidied(std::string_view text) {
  std::string plain = lower_case(text);
  for (const auto& [typeset, typed] : std::array<std::pair<std::string_view, std::string_view>, 4>{
           {{"\u00a0", " "}, {"\u202f", " "}, {"\u2212", "-"}, {"\u2019", "'"}}}) {
    for (std::size_t at = 0; (at = plain.find(typeset, at)) != std::string::npos;)
      plain.replace(at, typeset.size(), typed);
  }
  return std::string{trimmed(plain)};
}

/// A number that may have a plus sign, a decimal comma, and digits in groups of three.
std::optional<double> spelled_number(std::string_view text, char decimal) {
  std::string plain = text.starts_with('-') ? "-" : "";
  if (text.find_first_of("+-") == 0) text.remove_prefix(1);
  const std::string_view lead = text.substr(0, text.find_first_not_of(decimal_digits));
  plain += lead;
  text.remove_prefix(lead.size());
  if (lead.empty() && !text.starts_with('.')) return std::nullopt;
  const char grouping = decimal == '.' ? ',' : '.';
  const bool may_group = !lead.empty() && lead.size() <= 3 && lead.front() != '0';
  while (may_group && !text.empty() && (text[0] == grouping || text[0] == ' ' || text[0] == '\'')) {
    if (std::min(text.find_first_not_of(decimal_digits, 1), text.size()) != 4) return std::nullopt;
    plain += text.substr(1, 3);
    text.remove_prefix(4);
  }
  if (text.find(grouping) != std::string_view::npos) return std::nullopt;
  std::ranges::replace(plain += text, decimal, '.');
  return number_from<double>(plain);
}

CellKind kind_of_text(std::string_view text) {
  constexpr std::array no_value{"nan", "-nan", "inf",  "-inf", "infinity",
                                "na",  "n/a",  "#n/a", "null", "none"};
  if (text.find_first_not_of("-?.") == std::string_view::npos || (text[0] == '#' && text.back() == '!') ||
      std::ranges::find(no_value, text) != no_value.end())
    return CellKind::missing;
  if (text >= "\uff10" && text < "\uff1a") return CellKind::amount;  // Full-width digits.
  const std::size_t first = text.find_first_of(decimal_digits);
  if (first >= text.find_first_of("abcdefghijklmnopqrstuvwxyz")) return CellKind::word;
  const std::string_view digits = text.substr(first, text.find_last_of(decimal_digits) + 1 - first);
  return spelled_number(digits, '.') || spelled_number(digits, ',') ? CellKind::amount : CellKind::date;
}

/// What follows a cell's time and its tag.
std::string_view tagged_value(std::string_view text) {
  text = without_stamp(text);
  return tag_of(text).empty() ? text : trimmed(text.substr(text.find_first_of(":=") + 1));
}

/// The last lines of the text, which leaves out titles and headers.
std::string_view sample_of(std::string_view text) {
  constexpr std::size_t least_bytes = 1U << 16U;
  const std::size_t end = text.find_last_of(decimal_digits) + 1;
  return end < least_bytes ? text : text.substr(text.rfind('\n', end - least_bytes) + 1);
}

/// Splits the rows at `separator`, and groups them by the kinds of their cells. Returns the kinds of the
/// group that has the most bytes of numbers, and that count of bytes.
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
        // An amount counts as a number here, so that its column is read and the amount is refused.
        form.push_back(is_number || kind == CellKind::amount ? CellKind::number : kind);
        if (is_number) bytes += cell.size();
        if (kind == CellKind::tagged) bytes += tagged_value(cell).size();
        // Spaces do not separate `1, 2`, `1970 Q1,5` or `Jan 2024,5`.
        const bool has_other = cell.ends_with(',') ||
                               (column > 0 && cell.find(',') == 4 && month_in(rows[column - 1])) ||
                               (!is_number && cell.find_first_of(",;|\t") < cell.size());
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

/// Decides by the first cell that is a number with one decimal mark and not with the other.
char find_decimal(std::string_view text, const CsvDialect& dialect, const Location& file) {
  std::string either;
  Location either_at;
  for (CsvRows rows(text, dialect.separator, file); rows.next();) {
    for (std::size_t column = 0; rows.size() == dialect.columns.size() && column < rows.size(); ++column) {
      const Cell point = read_cell(rows[column], '.');
      const Cell comma = read_cell(rows[column], ',');
      const bool is_number = point.kind == CellKind::number || comma.kind == CellKind::number;
      if (!is_number || dialect.columns[column] != CellKind::number) continue;
      if (point.kind != comma.kind) return point.kind == CellKind::number ? '.' : ',';
      if (point.value == comma.value || !either.empty()) continue;
      either = rows[column];
      either_at = rows.where();
    }
  }
  const char mark = either.find(',') == std::string::npos ? '.' : ',';
  if (either.empty() || (mark == '.' && dialect.separator != ';')) return mark;
  throw InputError(either_at, fmt::format("the '{}' in '{}' may mark decimals or group thousands; set "
                                          "'decimal: point' or 'decimal: comma'",
                                          mark, either));
}

char named_mark(const Node& choice, const std::vector<std::string>& names, std::string_view marks) {
  if (choice.as_text().size() == 1 && marks.find(choice.text) != std::string_view::npos)
    return choice.text[0];
  return marks[choice.as_choice_index(names)];
}

std::vector<Range> column_ranges(const Node& columns) {
  std::vector<Range> ranges;
  for (Node item : columns.is_list() ? columns.children : std::vector{columns}) {
    const bool is_open = item.text.ends_with("..");
    if (is_open) item.text.resize(item.text.size() - 2);
    ranges.push_back(is_open ? Range{item.as_whole(1, most_csv_columns), last_column}
                             : item.as_range(1, most_csv_columns));
  }
  if (ranges.empty()) columns.fail("expected at least one column");
  return ranges;
}

}  // namespace

CsvOptions csv_options(const Node& options) {
  CsvOptions result;
  if (const Node* separator = options.find("separator")) {
    result.separator = named_mark(*separator, {"comma", "semicolon", "tab", "space", "bar"}, ",;\t |");
  }
  if (const Node* decimal = options.find("decimal"))
    result.decimal = named_mark(*decimal, {"point", "comma"}, ".,");
  if (const Node* header = options.find("header")) result.header = header->as_switch();
  if (const Node* order = options.find("newest_first")) result.newest_first = order->as_switch();
  if (const Node* columns = options.find("columns")) {
    const std::vector<Node> items = columns->is_list() ? columns->children : std::vector{*columns};
    const auto is_heading = [](const Node& item) {
      return item.as_text().find_first_not_of("0123456789.+- ") != std::string::npos;
    };
    if (std::ranges::any_of(items, is_heading)) {
      for (const Node& item : items) result.headings.push_back(item.as_text());
    } else {
      result.columns = column_ranges(*columns);
    }
  }
  if (const Node* rows = options.find("rows"))
    result.rows_are_recordings = rows->as_choice({"recordings", "readings"}) == "recordings";
  if (const Node* blank_lines = options.find("blank_lines"))
    result.splits_at_gaps = blank_lines->as_choice({"split", "skip"}) == "split";
  if (const Node* label = options.find("label")) result.label = *label;
  if (const Node* events = options.find("events"); events != nullptr && events->is_map()) {
    events->allow_keys({"column", "background"});
    result.label = events->at("column");
    result.rows_are_recordings = false;
    result.labels_events = true;
  }
  return result;
}

std::vector<std::size_t> chosen_columns(const CsvOptions& options, std::size_t width, const Location& file) {
  std::vector<std::size_t> numbers;
  for (const auto [first, last] : options.columns) {
    const std::size_t end = last == last_column ? std::max(first, width) : last;
    for (std::size_t number = first; number <= end; ++number) numbers.push_back(number - 1);
    if (numbers.size() > limits::frame_pixels)
      throw InputError(file, "'columns' names more than a frame can hold");
  }
  return numbers;
}

Cell read_cell(std::string_view text, char decimal) {
  // Nearly all cells are plain numbers, which need no copy.
  if (const auto whole = number_from<int>(text)) return {CellKind::number, static_cast<double>(*whole)};
  const bool is_plain = decimal == '.' && !text.empty() && text.back() <= '9';
  if (const auto value = is_plain ? number_from<double>(text) : spelled_number(text, decimal))
    return {CellKind::number, *value};
  if (const std::string_view value = tagged_value(text); value.size() < text.size()) {
    if (const auto number = spelled_number(value, decimal)) return {CellKind::tagged, *number};
  }
  const std::string plain = tidied(text);
  if (const auto value = spelled_number(plain, decimal)) return {CellKind::number, *value};
  if (plain == "true" || plain == "false") return {CellKind::number, plain == "true" ? 1.0 : 0.0};
  return {kind_of_text(plain)};
}

std::string_view without_stamp(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == 0 || colon == std::string_view::npos ||
      decimal_digits.find(text[colon - 1]) == std::string_view::npos)
    return text;
  const std::size_t space = text.find(' ', colon);
  if (space == std::string_view::npos || std::ranges::count(text.substr(0, space), ':') < 2) return text;
  const std::string_view rest = trimmed(text.substr(space));
  if (rest.starts_with("->")) return trimmed(rest.substr(2));
  const bool is_closed = text[space - 1] == ']' || text[space - 1] == '>';
  // A whole number after a bare time may be its year or its zone.
  return is_closed || rest.find('.') != std::string_view::npos ? rest : text;
}

std::string_view tag_of(std::string_view text) {
  text = without_stamp(text);
  const std::size_t mark = std::min(text.find(':'), text.find('='));
  if (mark == std::string_view::npos) return {};
  const std::string_view tag = trimmed(text.substr(0, mark));
  // Neither `10:30` nor `Mon 10:30` has a tag.
  return tag.substr(tag.rfind(' ') + 1).find_first_of(decimal_digits) == 0 ? std::string_view{} : tag;
}

CsvDialect find_dialect(std::string_view text, const CsvOptions& options, const Location& file) {
  const std::string_view sample = sample_of(text);
  CsvDialect dialect{options.separator ? *options.separator : find_separator(sample, options.decimal)};
  dialect.columns = usual_row(sample, dialect.separator).first;
  for (std::size_t column = 0; column < dialect.columns.size(); ++column) {
    if (dialect.columns[column] != CellKind::tagged) continue;
    dialect.tagged.push_back(column);
    dialect.columns[column] = CellKind::number;
  }
  const auto holds = [&](char mark) { return text.find(mark) != std::string_view::npos; };
  const bool has_marks = dialect.separator == ',' ? holds('"') : holds(',') || holds('.');
  if (options.decimal || has_marks)
    dialect.decimal = options.decimal ? *options.decimal : find_decimal(text, dialect, file);
  return dialect;
}

}  // namespace tapline
