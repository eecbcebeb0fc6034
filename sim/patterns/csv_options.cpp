#include "sim/patterns/csv_options.hpp"

#include <algorithm>

#include "sim/patterns/csv_rows.hpp"

namespace tapline {
namespace {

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
  if (const Node* columns = options.find("columns")) result.columns = column_ranges(*columns);
  if (const Node* label = options.find("label")) result.label = *label;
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

}  // namespace tapline
