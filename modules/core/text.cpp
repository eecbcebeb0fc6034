#include "modules/core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace tapline {
namespace {

constexpr std::size_t longest_quote = 60;
constexpr std::size_t most_names_listed = 16;

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn one text into the other.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result{text};
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string with_line_feeds(std::string text) {
  std::size_t kept = std::min(text.find('\r'), text.size());
  for (std::size_t at = kept; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) result.append(&part == parts.data() ? "" : separator).append(part);
  return result;
}

std::vector<std::string> at_most(std::size_t count, std::vector<std::string> items) {
  if (items.size() > count) {
    items.resize(count);
    items.emplace_back("...");
  }
  return items;
}

std::string in_quotes(std::string_view text) {
  std::string result = "'";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool starts_character = (byte & 0xc0U) != 0x80U;
    if (starts_character && result.size() > longest_quote) return result + "...'";
    result += byte < ' ' || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string(1, letter);
  }
  return result + "'";
}

std::string stem_of(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return std::string{path.substr(0, path.rfind('.'))};
}

std::string first_sentence(const std::string& text) {
  std::size_t stop = text.find(". ");
  // "Fig. 5" ends no sentence.
  while (stop != std::string::npos && text[stop + 2] >= '0' && text[stop + 2] <= '9')
    stop = text.find(". ", stop + 1);
  return stop == std::string::npos ? text : text.substr(0, stop + 1);
}

std::string suggest(std::string_view typed, const std::vector<std::string>& valid) {
  if (valid.empty()) return "there are none";
  const std::string wanted = lower_case(typed.substr(0, longest_quote));
  const std::string* nearest = nullptr;
  std::size_t least = std::max<std::size_t>(1, (wanted.size() + 1) / 3) + 1;
  for (const std::string& name : valid) {
    const std::size_t distance = edit_distance(wanted, lower_case(name.substr(0, longest_quote)));
    if (distance < least && (distance < name.size() || distance == 0)) {
      least = distance;
      nearest = &name;
    }
  }
  if (nearest) return fmt::format("did you mean {}?", in_quotes(*nearest));
  if (valid.size() == 1) return "expected " + valid.front();
  return "expected one of: " + joined(at_most(most_names_listed, valid));
}

}  // namespace tapline
