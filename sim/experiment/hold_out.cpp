#include "sim/experiment/hold_out.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "modules/core/random.hpp"

namespace tapline {
namespace {

/// A recording, by its set and its number there. It may be learned more than once, or in parts.
using RecordingKey = std::pair<const DataSet*, std::size_t>;

RecordingKey recording_key(const Learn& learn) { return {learn.source.set, learn.source.recording}; }

const Learn* labelled_lesson(const Entry& entry) {
  const auto* learn = std::get_if<Learn>(&entry.action);
  return learn != nullptr && learn->source.set != nullptr && learn->sequence.has_label() ? learn : nullptr;
}

/// The recordings of each class. Both come in the script's order.
std::vector<std::vector<RecordingKey>> learned_classes(const Script& script) {
  std::vector<std::vector<RecordingKey>> classes;
  std::map<FrameId, std::size_t> numbers;
  std::set<RecordingKey> listed;
  for (const Entry& entry : script) {
    const Learn* learn = labelled_lesson(entry);
    if (learn == nullptr || !listed.insert(recording_key(*learn)).second) continue;
    const auto [number, fresh] = numbers.try_emplace(learn->sequence.label, classes.size());
    if (fresh) classes.emplace_back();
    classes[number->second].push_back(recording_key(*learn));
  }
  return classes;
}

std::set<RecordingKey> draw_held_out(const Script& script, double share, std::uint64_t seed) {
  Random random{seed, text_key("hold_out")};
  std::set<RecordingKey> held;
  for (std::vector<RecordingKey>& left : learned_classes(script)) {
    const auto wanted = static_cast<std::size_t>(std::lround(share * static_cast<double>(left.size())));
    for (std::size_t count = std::min(std::max<std::size_t>(wanted, 1), left.size() - 1); count > 0;
         --count) {
      std::swap(left[random.below(left.size())], left.back());
      held.insert(left.back());
      left.pop_back();
    }
  }
  return held;
}

}  // namespace

bool can_hold_out(const Script& script) {
  return std::ranges::any_of(learned_classes(script), [](const auto& members) { return members.size() > 1; });
}

Script hold_out(Script script, const Node& share, std::uint64_t seed) {
  const double part = share.as_real(0, 1);
  if (part == 0 || script.empty()) return script;
  if (!can_hold_out(script))
    share.fail("this needs a script that learns labelled `data`, with two or more recordings of some class");
  const std::set<RecordingKey> held = draw_held_out(script, part, seed);

  Script ordered;
  Script postponed;
  std::vector<TestSequence> tests;
  std::set<std::pair<const DataSet*, std::size_t>> tested_starts;
  bool evaluates = false;
  for (Entry& entry : script) {
    if (const Learn* learn = labelled_lesson(entry);
        learn != nullptr && held.contains(recording_key(*learn))) {
      if (tested_starts.emplace(learn->source.set, learn->source.first).second)
        tests.push_back({{.cs = learn->sequence.cs, .label = learn->sequence.label}, learn->source});
      postponed.push_back(std::move(entry));
      continue;
    }
    if (auto* evaluate = std::get_if<Evaluate>(&entry.action)) {
      if (tests.empty()) continue;
      evaluate->given = tests;
      evaluates = true;
    }
    ordered.push_back(std::move(entry));
  }
  if (!evaluates) ordered.push_back({share.where, Evaluate{.given = tests, .shows_whole = true}});
  std::ranges::move(postponed, std::back_inserter(ordered));
  // A step may be slower with everything learned, so one more cue times it.
  const TestSequence& timed = tests.front();
  ordered.push_back(
      {share.where, Classify{Cue{.frames = timed.sequence.cs, .noise = {}, .source = timed.source}, {}}});
  return ordered;
}

}  // namespace tapline
