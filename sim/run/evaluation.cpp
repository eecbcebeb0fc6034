#include "sim/run/evaluation.hpp"

#include <algorithm>

namespace tapline {
namespace {

/// The number of positions at which a cue fits and something was learned to follow it.
std::uint64_t cue_starts(const StoredSequence& sequence, Steps cue_length) {
  if (sequence.ending == Ending::cyclic) return sequence.cs.size();
  const std::uint64_t learned_steps = sequence.cs.size() + (sequence.ending == Ending::marker ? 1 : 0);
  return learned_steps > cue_length.count ? learned_steps - cue_length.count : 0;
}

class Trials {
 public:
  Trials(const Evaluate& request, Lessons& lessons, Presenter& presenter, EvaluationResult& counts)
      : request_(request), lessons_(lessons), presenter_(presenter), counts_(counts) {}

  void run(const StoredSequence& sequence, std::size_t start, std::uint64_t trial) {
    Cue cue{.noise = request_.noise};
    for (std::size_t offset = 0; offset < request_.cue_length.count; ++offset) {
      const bool gap = presenter_.random(Draw::gap, trial, offset).unit() < request_.gap_rate;
      cue.frames.push_back(gap ? no_frame : sequence.cs[(start + offset) % sequence.cs.size()]);
    }
    const Sequence shown = presenter_.prepare(cue, trial);
    ++(sequence.label == no_frame ? recall(shown, sequence, start + shown.size())
                                  : classify(shown, sequence.label));
  }

 private:
  std::uint64_t& recall(const Sequence& cue, const StoredSequence& sequence, std::size_t next) {
    Steps steps = request_.steps;
    if (sequence.ending != Ending::cyclic) steps = std::min(steps, Steps{cue_starts(sequence, Steps{next})});
    Sequence output;
    const Stop stop = presenter_.recall(cue, steps, output);
    bool all_right = true;
    for (const FrameId frame : output) {
      const FrameId wanted = sequence.us_at(next++);
      add_error(counts_.pixel_error, lessons_.us_frames(), frame, wanted);
      all_right = all_right && lessons_.is_right(frame, wanted);
    }
    if (!all_right) return counts_.wrong;
    if (stop == Stop::end) return sequence.us_at(next) == no_frame ? counts_.right : counts_.wrong;
    if (stop == Stop::steps) return counts_.right;
    return stop == Stop::ambiguous ? counts_.ambiguous : counts_.unknown;
  }

  std::uint64_t& classify(const Sequence& cue, FrameId label) {
    const Token answer = presenter_.predict(cue).back();
    if (answer.is_frame()) return lessons_.is_right(answer.frame, label) ? counts_.right : counts_.wrong;
    return answer.content == Content::ambiguous ? counts_.ambiguous : counts_.unknown;
  }

  const Evaluate& request_;
  Lessons& lessons_;
  Presenter& presenter_;
  EvaluationResult& counts_;
};

}  // namespace

void evaluate(const Evaluate& request, Lessons& lessons, Presenter& presenter, EvaluationResult& counts) {
  const std::vector<const StoredSequence*>& stored = lessons.sequences();
  std::uint64_t total = 0;
  for (const StoredSequence* sequence : stored) total += cue_starts(*sequence, request.cue_length);
  std::uint64_t wanted = std::min(total, request.samples.value_or(total));

  Trials trials(request, lessons, presenter, counts);
  std::uint64_t trial = 0;
  for (const StoredSequence* sequence : stored) {
    for (std::size_t start = 0; start < cue_starts(*sequence, request.cue_length); ++start, ++trial) {
      // Selection sampling: every subset of the wanted size is equally likely, and comes in stored order.
      if (presenter.random(Draw::sample, trial, 0).below(total - trial) >= wanted) continue;
      --wanted;
      trials.run(*sequence, start, trial);
    }
  }
}

}  // namespace tapline
