#include "sim/output/confusion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "modules/core/text.hpp"
#include "sim/output/frame_names.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

/// Sorts numbers by value, then words, then the placeholders for no label.
auto label_order(const std::string& name) {
  const std::optional<std::int64_t> number = number_from<std::int64_t>(name);
  return std::tuple{name.starts_with('(') || name == "?", !number, number.value_or(0), name};
}

std::string short_label(const std::string& name) { return cut_to(printable(name), 20); }

}  // namespace

Confusion confusion_of(const std::vector<LabelTrial>& trials, const Patterns& labels) {
  std::map<std::tuple<FrameId, FrameId, Content>, std::uint64_t> outcomes;
  for (const auto& [label, answer] : trials) ++outcomes[{label, answer.frame, answer.content}];
  std::map<std::pair<std::string, std::string>, std::uint64_t> named;
  std::map<std::string, std::size_t> positions;
  for (const auto& [outcome, count] : outcomes) {
    const auto [label, frame, content] = outcome;
    const std::string truth = labels.name_of(label).value_or("?");
    const std::string answer =
        content == Content::frame ? labels.name_of(frame).value_or("?")
                                  : shown_content(content == Content::ambiguous ? content : Content::unknown);
    named[{truth, answer}] += count;
    positions.insert({{truth, 0}, {answer, 0}});
  }
  Confusion confusion{keys_of(positions)};
  std::ranges::sort(confusion.names, {}, label_order);
  for (std::size_t at = 0; at < confusion.names.size(); ++at) positions[confusion.names[at]] = at;
  for (const auto& [names, count] : named)
    confusion.counts[positions[names.first]][positions[names.second]] = count;
  return confusion;
}

TextRows confusion_rows(const Confusion& confusion, std::size_t most) {
  if (confusion.names.empty() || confusion.names.size() > most) return {};
  TextRows rows{{"true \\ answer"}};
  std::ranges::transform(confusion.names, std::back_inserter(rows.front()), short_label);
  for (const auto& [truth, answers] : confusion.counts) {
    std::vector<std::string>& row = rows.emplace_back(confusion.names.size() + 1, "·");
    row.front() = short_label(confusion.names[truth]);
    for (const auto& [answer, count] : answers) row[answer + 1] = with_commas(count);
  }
  return rows;
}

std::string commonest_mistakes(const Confusion& confusion) {
  std::multimap<std::uint64_t, std::string, std::greater<>> mistakes;
  for (const auto& [truth, answers] : confusion.counts) {
    for (const auto& [answer, count] : answers) {
      if (answer == truth) continue;
      mistakes.emplace(count, fmt::format("{} as {} ×{}", short_label(confusion.names[truth]),
                                          short_label(confusion.names[answer]), with_commas(count)));
    }
  }
  std::vector<std::string> words;
  words.reserve(mistakes.size());
  for (const auto& mistake : mistakes) words.push_back(mistake.second);
  return abridged(words);
}

}  // namespace tapline
