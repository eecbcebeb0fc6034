#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tapline {

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
/// Turns CR LF and CR into LF.
std::string with_line_feeds(std::string text);
std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");
/// The first `count` items, and `...` for any more.
std::vector<std::string> at_most(std::size_t count, std::vector<std::string> items);
/// A user's text for a message: in single quotes, on one line, and cut if it is long.
std::string in_quotes(std::string_view text);
/// A file's name without its folders and extension.
std::string stem_of(std::string_view path);
std::string first_sentence(const std::string& text);
/// "did you mean 'x'?" for a near miss, or else a short list of the valid names.
std::string suggest(std::string_view typed, const std::vector<std::string>& valid);

/// Empty unless the whole text is one number.
template <typename Number>
std::optional<Number> number_from(std::string_view text) {
  Number number{};
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number);
  return error == std::errc{} && end == last ? std::optional{number} : std::nullopt;
}

/// The `name` member of each item.
template <typename Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

/// The keys of a map.
template <typename Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

}  // namespace tapline
