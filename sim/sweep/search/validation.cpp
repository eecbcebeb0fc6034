#include "sim/sweep/search/validation.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "sim/experiment/hold_out.hpp"
#include "sim/experiment/stream.hpp"
#include "sim/run/judging.hpp"

namespace tapline::sweeps {
namespace {

class LearnedRecordings {
 public:
  explicit LearnedRecordings(const Script& script) {
    for (const Entry& entry : script) {
      const auto* learn = std::get_if<Learn>(&entry.action);
      if (learn == nullptr || learn->source.set == nullptr || !learn->sequence.has_label()) continue;
      parts_[{learn->source.set, learn->source.recording}].push_back(learn->source);
      frames_.insert(learn->sequence.cs);
    }
  }

  bool empty() const { return parts_.empty(); }

  bool overlaps(const Excerpt& test) const {
    const auto learned = parts_.find({test.set, test.recording});
    return learned != parts_.end() && std::ranges::any_of(learned->second, [&](const Excerpt& part) {
             return part.first < test.first + test.size && test.first < part.first + part.size;
           });
  }
  /// Also true of a file that the config names twice.
  bool has_copy_of(const Sequence& frames) const { return frames_.contains(frames); }

 private:
  std::map<std::pair<const DataSet*, std::size_t>, std::vector<Excerpt>> parts_;
  std::set<Sequence> frames_;
};

/// What the entries that make up a script's accuracy are tested on.
struct Tested {
  bool unseen = false;
  bool stored_among_unseen = false;  ///< An entry that is wholly stored data does not count beside others.
  bool distorted = false;
};

void note_evaluation(const Evaluate& evaluate, const LearnedRecordings& learned, Tested& tested) {
  tested.distorted = tested.distorted || !evaluate.noise.is_none() || evaluate.pace != Pace{} ||
                     evaluate.gap_rate > 0 || !evaluate.shows_whole;
  const auto overlaps = [&](const TestSequence& test) { return learned.overlaps(test.source); };
  const auto is_stored = [&](const TestSequence& test) {
    return overlaps(test) || learned.has_copy_of(test.sequence.cs);
  };
  if (std::ranges::all_of(evaluate.given, is_stored)) return;
  tested.unseen = true;
  tested.stored_among_unseen = tested.stored_among_unseen || std::ranges::any_of(evaluate.given, overlaps);
}

Tested tested_by(const Script& script, const LearnedRecordings& learned) {
  Tested evaluated;
  Tested expected;
  bool evaluates = false;
  for (const Entry& entry : script) {
    if (const auto* evaluate = std::get_if<Evaluate>(&entry.action)) {
      evaluates = true;
      note_evaluation(*evaluate, learned, evaluated);
    } else if (const auto* classify = std::get_if<Classify>(&entry.action); classify && classify->expect) {
      const Cue& cue = classify->cue;
      const bool is_stored = learned.overlaps(cue.source) || learned.has_copy_of(cue.frames);
      (is_stored ? expected.stored_among_unseen : expected.unseen) = true;
      expected.distorted = expected.distorted || !cue.noise.is_none() || cue.pace != Pace{};
    }
  }
  return evaluates ? evaluated : expected;
}

bool tests_unseen_events(const Experiment& experiment) {
  const Script& script = experiment.workload->script;
  std::set<Seen> tested;
  for (std::size_t entry = 0; entry < script.size(); ++entry) {
    const auto* evaluate = std::get_if<Evaluate>(&script[entry].action);
    if (evaluate != nullptr && evaluate->stream->is_marked())
      tested.insert(seen_of(*evaluate->stream, experiment.learned_streams(entry), experiment.inputs));
  }
  return tested.contains(Seen::unseen) && !tested.contains(Seen::mixed);
}

}  // namespace

bool needs_hold_out(const Experiment& experiment) {
  const Script& script = experiment.workload->script;
  if (experiment.config.find("hold_out") != nullptr) return false;
  if (experiment.workload->stream) return !tests_unseen_events(experiment);
  const LearnedRecordings learned(script);
  if (learned.empty()) return false;
  const Tested tested = tested_by(script, learned);
  if (tested.unseen && !tested.stored_among_unseen) return false;
  if (can_hold_out(script)) return true;
  if (tested.unseen || tested.distorted) return false;
  throw InputError(
      script.back().where,
      "a design cannot be judged by the recordings that it has learned, and with only one of each "
      "class, none can be held out; `evaluate` other recordings, or these with `gaussian` noise");
}

}  // namespace tapline::sweeps
