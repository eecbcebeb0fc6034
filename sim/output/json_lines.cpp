#include "sim/output/json_lines.hpp"

#include <utility>

#include "sim/io/atomic_file.hpp"

namespace tapline {

void JsonLines::add(std::string_view key, std::string_view value) {
  unprinted_.append(std::exchange(has_keys_, true) ? ",\n  \"" : "{\n  \"")
      .append(key)
      .append("\": ")
      .append(value);
}

void JsonLines::open_group(std::string_view key, char bracket) {
  add(key, {&bracket, 1});
  has_items_ = false;
  closing_bracket_ = bracket == '[' ? ']' : '}';
}

void JsonLines::add_item(std::string_view item) {
  constexpr std::size_t bytes_a_write = 1U << 16U;
  unprinted_.append(std::exchange(has_items_, true) ? ",\n    " : "\n    ").append(item);
  if (unprinted_.size() < bytes_a_write) return;
  print_result(unprinted_);
  unprinted_.clear();
}

void JsonLines::close_group() { unprinted_.append(has_items_ ? "\n  " : "").push_back(closing_bracket_); }

void JsonLines::finish() { print_result(unprinted_.append("\n}\n")); }

}  // namespace tapline
