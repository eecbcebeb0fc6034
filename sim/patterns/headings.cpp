#include "sim/patterns/headings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <initializer_list>
#include <unordered_map>

#include "modules/core/text.hpp"

namespace tapline {
namespace {

constexpr std::size_t repeated_heading = SIZE_MAX;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string_view without_unit(std::string_view heading) {
  return trimmed(heading.substr(0, heading.find_first_of("([/")));
}

/// In lower case. `timeMs`, `time_ms` and `Time ms` have the same two.
std::vector<std::string> words_in(std::string_view heading) {
  std::string spaced;
  unsigned char before = ' ';
  for (const unsigned char letter : without_unit(heading)) {
    if (std::isupper(letter) != 0 && std::islower(before) != 0) spaced += ' ';
    spaced += letter >= 0x80 || std::isalnum(letter) != 0 ? static_cast<char>(letter) : ' ';
    before = letter;
  }
  std::vector<std::string> words;
  for (std::size_t at = 0; (at = spaced.find_first_not_of(' ', at)) != std::string::npos;)
    at += words.emplace_back(lower_case(spaced.substr(at, spaced.find(' ', at) - at))).size();
  return words;
}

bool is_time_word(std::string_view word) {
  return is_one_of(
      word, {"time", "timestamp", "date", "datetime", "epoch", "elapsed", "millis", "micros", "uptime"});
}

/// These say little by themselves: `t` may be a temperature.
bool is_time_unit(std::string_view word) {
  return is_one_of(
      word, {"t",       "ts",           "s",      "ms",      "us",    "ns",     "sec", "secs", "second",
             "seconds", "milliseconds", "minute", "minutes", "hour",  "hours",  "day", "week", "month",
             "year",    "tick",         "ticks",  "zeit",    "temps", "tiempo", "jahr"});
}

bool is_counter_word(std::string_view word) {
  return is_one_of(word, {"i", "n", "no", "nr", "num", "number", "idx", "index", "id", "row", "step",
                          "sample", "frame", "packet", "counter", "seq"});
}

std::unordered_map<std::string, std::size_t> positions_of(const std::vector<std::string>& headings) {
  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t at = 0; at < headings.size(); ++at) {
    const auto [place, is_new] = positions.emplace(lower_case(trimmed(headings[at])), at);
    if (!is_new) place->second = repeated_heading;
  }
  return positions;
}

}  // namespace

bool is_metadata_heading(std::string_view heading) {
  return is_one_of(lower_case(trimmed(heading.substr(0, heading.find_first_of("([")))),
                   {"time", "timestamp", "date", "datetime", "index", "id", "label", "class", "unnamed: 0"});
}

bool names_time(std::string_view heading) {
  const std::vector<std::string> words = words_in(heading);
  // `time_0` is the first step of a recording.
  if (words.empty() || number_from<int>(words.back())) return false;
  return std::ranges::any_of(words, is_time_word) || std::ranges::all_of(words, is_time_unit);
}

bool may_be_clock(std::string_view heading) {
  const std::vector<std::string> words = words_in(heading);
  const auto counts = [](const std::string& word) { return is_counter_word(word) || is_time_unit(word); };
  return heading == "#" || names_time(heading) || (!words.empty() && std::ranges::all_of(words, counts));
}

bool is_clock(std::string_view heading, std::span<const double> values) {
  std::size_t rises = 0;
  std::size_t falls = 0;
  double before = std::nan("");
  for (const double value : values) {
    rises += value > before ? 1 : 0;
    falls += value < before ? 1 : 0;
    if (!std::isnan(value)) before = value;
  }
  // A clock may start again with each recording.
  const bool is_plain = std::ranges::any_of(words_in(heading), is_time_word);
  return 10 * falls <= rises && (is_plain || rises >= 2);
}

std::vector<std::string> channel_names(std::vector<std::string> headings) {
  const auto is_number = [](const std::string& heading) { return number_from<double>(heading).has_value(); };
  const auto positions = positions_of(headings);
  if (positions.size() < headings.size() || positions.contains("") ||
      std::ranges::all_of(headings, is_number))
    return {};
  return headings;
}

std::string missing_heading(const std::vector<std::string>& wanted,
                            const std::vector<std::string>& headings) {
  const auto positions = positions_of(headings);
  for (const std::string& name : wanted) {
    const auto found = positions.find(lower_case(trimmed(name)));
    if (found == positions.end())
      return fmt::format("no column is headed {}, only {}", in_quotes(name), joined(at_most(8, headings)));
    if (found->second == repeated_heading) return fmt::format("two columns are headed {}", in_quotes(name));
  }
  return "";
}

std::vector<std::size_t> find_headings(const std::vector<std::string>& wanted,
                                       const std::vector<std::string>& headings) {
  const auto positions = positions_of(headings);
  std::vector<std::size_t> found(wanted.size());
  std::ranges::transform(wanted, found.begin(),
                         [&](const std::string& name) { return positions.at(lower_case(trimmed(name))); });
  return found;
}

}  // namespace tapline
