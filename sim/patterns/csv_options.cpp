#include "sim/patterns/csv_options.hpp"

#include <algorithm>

#include "modules/core/limits.hpp"
#include "sim/patterns/csv_rows.hpp"

namespace tapline {
namespace {

char named_mark(const Node& choice, const std::vector<std::string>& names, std::string_view marks) {
  if (choice.as_text().size() == 1 && marks.find(choice.text) != std::string_view::npos)
    return choice.text[0];
  return marks[choice.as_choice_index(names)];
}

std::vector<std::size_t> column_numbers(const Node& columns) {
  std::vector<std::size_t> numbers;
  for (const Node& item : columns.is_list() ? columns.children : std::vector{columns}) {
    const Range range = item.as_range(1, most_csv_columns);
    if (numbers.size() + range.size() > limits::frame_pixels)
      item.fail("these columns are more than a frame can hold");
    for (std::uint64_t number = range.first; number <= range.last; ++number) numbers.push_back(number - 1);
  }
  if (numbers.empty()) columns.fail("expected at least one column");
  return numbers;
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
  if (const Node* columns = options.find("columns")) result.columns = column_numbers(*columns);
  return result;
}

}  // namespace tapline
