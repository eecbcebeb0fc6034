#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tapline {

// JSON spelt directly. A tree for each frame or step would take longer than its simulation.

/// Bytes that are not UTF-8, as in a file's name, are replaced.
std::string json_text(std::string_view text);
std::string json_text(std::uint32_t number);
std::string json_text(double number);

template <typename Value>
std::string json_text(const std::optional<Value>& value) {
  return value ? json_text(*value) : "null";
}

/// The JSON of each item, with commas between.
template <typename Items, typename Spell>
std::string json_items(const Items& items, const Spell& spell) {
  std::string text;
  for (const auto& item : items) {
    if (!text.empty()) text += ',';
    text += spell(item);
  }
  return text;
}

}  // namespace tapline
