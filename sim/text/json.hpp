#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tapline {

// JSON spelt directly. A tree for each frame or step would take longer than its simulation, and one of a
// million points of a sweep would take gigabytes.

/// Bytes that are not UTF-8, as in a file's name, are replaced.
std::string json_text(std::string_view text);
std::string json_text(std::uint32_t number);
std::string json_text(std::uint64_t number);
std::string json_text(double number);
/// A whole number has no `.0`, and not a number is `null`.
std::string json_number(double number);

template <typename Value>
std::string json_text(const std::optional<Value>& value) {
  return value ? json_text(*value) : "null";
}

/// The JSON of each item, with a separator between.
template <typename Items, typename Spell>
std::string json_items(const Items& items, const Spell& spell, std::string_view separator = ",") {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : separator).append(spell(item));
  return text;
}

template <typename Items, typename Spell>
std::string json_list(const Items& items, const Spell& spell, std::string_view separator = ",") {
  return "[" + json_items(items, spell, separator) + "]";
}

/// A list with a line for each row.
template <typename Spell>
std::string json_rows(std::size_t count, const Spell& spell) {
  std::string text = "[";
  for (std::size_t row = 0; row < count; ++row) text.append(row == 0 ? "\n" : ",\n").append(spell(row));
  return text + "]";
}

/// For a list of positions, or of none.
inline std::string json_position(const std::optional<std::size_t>& position) { return json_text(position); }

}  // namespace tapline
