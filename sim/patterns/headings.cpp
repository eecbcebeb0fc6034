#include "sim/patterns/headings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "modules/core/text.hpp"

namespace tapline {
namespace {

constexpr std::size_t repeated_heading = SIZE_MAX;
constexpr std::size_t absent_heading = SIZE_MAX - 1;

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
  return is_one_of(word, {"time", "timestamp", "date", "datetime", "epoch", "elapsed", "millis", "micros",
                          "nanos", "uptime", "utc", "unix", "unixtime"});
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

using Positions = std::unordered_map<std::string, std::size_t>;

void note(Positions& positions, std::string heading, std::size_t at) {
  const auto [place, is_new] = positions.emplace(std::move(heading), at);
  if (!is_new) place->second = repeated_heading;
}

Positions positions_of(const std::vector<std::string>& headings) {
  Positions positions;
  for (std::size_t at = 0; at < headings.size(); ++at)
    note(positions, std::string{trimmed(headings[at])}, at);
  return positions;
}

/// Without its number: `v` of `v_12`, and `t` of `t-1`.
std::string stem_of_heading(const std::string& heading) {
  std::string stem = number_from<double>(heading) ? "" : lower_case(heading);
  std::erase_if(stem, [](char letter) {
    return std::string_view{"0123456789.+-_ "}.find(letter) != std::string_view::npos;
  });
  return stem;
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
  return std::ranges::any_of(words, is_time_word) || std::ranges::all_of(words, is_time_unit) ||
         words.back() == "ts";
}

bool has_time_word(std::string_view heading) { return std::ranges::any_of(words_in(heading), is_time_word); }

bool names_only_time(std::string_view heading) {
  const std::vector<std::string> words = words_in(heading);
  const auto is_time = [](const std::string& word) { return is_time_word(word) || is_time_unit(word); };
  return std::ranges::all_of(words, is_time) &&
         (has_time_word(heading) || words == std::vector<std::string>{"year"});
}

double ticks_per_second(std::string_view heading) {
  std::string plain{heading};
  std::ranges::replace_if(
      plain, [](char letter) { return letter == '(' || letter == '[' || letter == '/'; }, ' ');
  for (const std::string& word : words_in(plain)) {
    if (is_one_of(word, {"s", "sec", "secs", "second", "seconds"})) return 1;
    if (is_one_of(word, {"ms", "msec", "millis", "milliseconds"})) return 1e3;
    if (is_one_of(word, {"us", "µs", "micros", "microseconds"})) return 1e6;
    if (is_one_of(word, {"ns", "nanos", "nanoseconds"})) return 1e9;
  }
  return 0;
}

bool names_countdown(std::string_view heading) {
  return std::ranges::any_of(words_in(heading), [](const std::string& word) {
    return is_one_of(word, {"left", "remaining", "to", "until", "before", "countdown"});
  });
}

bool may_be_clock(std::string_view heading) {
  const std::vector<std::string> words = words_in(heading);
  const auto counts = [](const std::string& word) { return is_counter_word(word) || is_time_unit(word); };
  return heading == "#" || names_time(heading) || (!words.empty() && std::ranges::all_of(words, counts));
}

bool are_numbers(const std::vector<std::string>& headings) {
  const auto is_number = [](const std::string& heading) { return number_from<double>(heading).has_value(); };
  return !headings.empty() && std::ranges::all_of(headings, is_number);
}

std::vector<std::size_t> beside_numbered_run(const std::vector<std::string>& headings) {
  constexpr std::size_t shortest_run = 3;
  std::unordered_map<std::string, std::size_t> counts;
  for (const std::string& heading : headings) ++counts[stem_of_heading(heading)];
  std::vector<std::size_t> others;
  for (std::size_t at = 0; at < headings.size(); ++at) {
    if (counts[stem_of_heading(headings[at])] < shortest_run) others.push_back(at);
  }
  if (2 * others.size() >= headings.size()) return {};
  return others;
}

std::vector<std::string> channel_names(std::vector<std::string> headings) {
  const Positions positions = positions_of(headings);
  if (positions.size() < headings.size() || positions.contains("")) return {};
  return headings;
}

std::string missing_heading(const std::vector<std::string>& wanted,
                            const std::vector<std::string>& headings) {
  const std::vector<std::size_t> found = find_headings(wanted, headings);
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    if (found[at] == absent_heading)
      return fmt::format("no column is headed {}, only {}", in_quotes(wanted[at]),
                         joined(at_most(8, headings)));
    if (found[at] == repeated_heading) return fmt::format("two columns are headed {}", in_quotes(wanted[at]));
  }
  return "";
}

std::vector<std::size_t> find_headings(const std::vector<std::string>& wanted,
                                       const std::vector<std::string>& headings) {
  const Positions exact = positions_of(headings);
  std::unordered_set<std::string_view> claimed;
  for (const std::string& name : wanted) claimed.insert(trimmed(name));
  Positions in_any_case;
  for (std::size_t at = 0; at < headings.size(); ++at) {
    if (!claimed.contains(trimmed(headings[at]))) note(in_any_case, lower_case(trimmed(headings[at])), at);
  }
  std::vector<std::size_t> found(wanted.size(), absent_heading);
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    const std::string name{trimmed(wanted[at])};
    if (exact.contains(name)) {
      found[at] = exact.at(name);
    } else if (const auto other = in_any_case.extract(lower_case(name))) {
      found[at] = other.mapped();
    }
  }
  return found;
}

}  // namespace tapline
