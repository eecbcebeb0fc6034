#include "sim/experiment/hold_out.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "modules/core/random.hpp"
#include "sim/experiment/stream_script.hpp"

namespace tapline {
namespace {

/// The labelled recordings that a script learns, each named by the first entry that learns it. One may be
/// learned more than once, in parts, or from a copy.
struct TrainingSet {
  std::map<std::size_t, std::size_t> recording_of_entry;
  std::vector<std::vector<std::size_t>>
      classes;  ///< Both they and their recordings are in the script's order.
};

TrainingSet training_set_of(const Script& script) {
  TrainingSet training;
  std::map<std::pair<const DataSet*, std::size_t>, std::size_t> by_source;
  std::map<Sequence, std::size_t> by_frames;
  std::map<FrameId, std::size_t> class_numbers;
  for (std::size_t entry = 0; entry < script.size(); ++entry) {
    const auto* learn = std::get_if<Learn>(&script[entry].action);
    if (learn == nullptr || learn->source.set == nullptr || !learn->sequence.has_label()) continue;
    const std::size_t original = by_frames.try_emplace(learn->sequence.cs, entry).first->second;
    const std::size_t recording =
        by_source
            .try_emplace({learn->source.set, learn->source.recording},
                         original == entry ? entry : training.recording_of_entry.at(original))
            .first->second;
    training.recording_of_entry[entry] = recording;
    if (recording != entry) continue;
    const auto [number, fresh] = class_numbers.try_emplace(learn->sequence.label, training.classes.size());
    if (fresh) training.classes.emplace_back();
    training.classes[number->second].push_back(recording);
  }
  return training;
}

/// The entries that learn the recordings which are drawn.
std::set<std::size_t> draw_held_out(TrainingSet training, double share, std::uint64_t seed) {
  Random random{seed, text_key("hold_out")};
  std::set<std::size_t> drawn;
  for (std::vector<std::size_t>& left : training.classes) {
    const auto wanted = static_cast<std::size_t>(std::lround(share * static_cast<double>(left.size())));
    for (std::size_t count = std::min(std::max<std::size_t>(wanted, 1), left.size() - 1); count > 0;
         --count) {
      std::swap(left[random.below(left.size())], left.back());
      drawn.insert(left.back());
      left.pop_back();
    }
  }
  std::set<std::size_t> entries;
  for (const auto& [entry, recording] : training.recording_of_entry) {
    if (drawn.contains(recording)) entries.insert(entry);
  }
  return entries;
}

}  // namespace

bool can_hold_out(const Script& script) {
  return can_hold_out_streams(script) ||
         std::ranges::any_of(training_set_of(script).classes,
                             [](const auto& members) { return members.size() > 1; });
}

Script hold_out(Script script, const Node& share, std::uint64_t seed) {
  const double part = share.as_real(0, 1);
  if (part == 0 || script.empty()) return script;
  if (!can_hold_out(script))
    share.fail("this needs a script that learns labelled `data`, with two or more recordings of some class");
  const std::set<std::size_t> held = draw_held_out(training_set_of(script), part, seed);

  Script ordered;
  Script postponed;
  std::vector<TestSequence> tests;
  std::set<Sequence> tested;
  bool evaluates = false;
  for (std::size_t number = 0; number < script.size(); ++number) {
    Entry& entry = script[number];
    if (held.contains(number)) {
      const Learn& learn = std::get<Learn>(entry.action);
      if (tested.insert(learn.sequence.cs).second)
        tests.push_back({{.cs = learn.sequence.cs, .label = learn.sequence.label}, learn.source});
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
