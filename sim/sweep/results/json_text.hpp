#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tapline::sweeps {

// JSON as text, since a tree of a million points would take gigabytes.

std::string json_text(std::string_view text);
/// `null` for `no_number`.
std::string json_number(double value);
std::string json_position(const std::optional<std::size_t>& position);

template <typename Items, typename Format>
std::string json_list(const Items& items, const Format& format, std::string_view separator = ",") {
  std::string text = "[";
  for (const auto& item : items) text.append(text.size() == 1 ? "" : separator).append(format(item));
  return text + "]";
}

/// One row a line.
template <typename Format>
std::string json_rows(std::size_t count, const Format& format) {
  std::string text = "[";
  for (std::size_t row = 0; row < count; ++row) text.append(row == 0 ? "\n" : ",\n").append(format(row));
  return text + "]";
}

}  // namespace tapline::sweeps
