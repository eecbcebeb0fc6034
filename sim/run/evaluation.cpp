#include "sim/run/evaluation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "sim/experiment/data.hpp"
#include "sim/run/simulation.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

/// The number of positions at which a cue fits and something was learned to follow it.
std::uint64_t cue_starts(const StoredSequence& sequence, Steps cue_length) {
  if (sequence.ending == Ending::cyclic) return sequence.cs.size();
  const std::uint64_t learned_steps = sequence.cs.size() + (sequence.ending == Ending::marker ? 1 : 0);
  return learned_steps > cue_length.count ? learned_steps - cue_length.count : 0;
}

/// A sequence to test on. It belongs to a `TestSequence` or to the lessons.
struct Subject {
  const StoredSequence* sequence = nullptr;
  std::size_t number = 0;
  Excerpt source{};
};

class Trials {
 public:
  Trials(const Evaluate& request, const Experiment& experiment, Lessons& lessons, Presenter& presenter,
         Driver& driver, Forecasts forecasts, EvaluationResult& counts)
      : request_(request),
        scales_(experiment.workload->us_scales()),
        lag_(lag_of(experiment.netlist)),
        lessons_(lessons),
        presenter_(presenter),
        driver_(driver),
        // Stored cues test recall, and a single step tests whether an unseen cue is declined.
        forecasts_(!request.given.empty() && request.steps > Steps{1} ? forecasts : Forecasts::never),
        counts_(counts) {}

  void run_cue(const Subject& subject, std::size_t start, std::uint64_t trial) {
    const StoredSequence& sequence = *subject.sequence;
    const Cue cue = cue_from(sequence, start, request_.cue_length.count, trial);
    const FrameSource shown = presenter_.frames_shown(cue, trial);
    if (sequence.has_label()) {
      const Token answer = driver_.predict(shown, Reads::last).back();
      lessons_.add_to_batch(answer.frame);
      count_later(subject, [=, this] { ++classify(answer, subject, start); });
      return;
    }
    const std::size_t next = start + presenter_.positions_shown(cue, trial).back() + 1;
    Steps steps = request_.steps;
    if (sequence.ending != Ending::cyclic) steps = std::min(steps, Steps{cue_starts(sequence, Steps{next})});
    Sequence output;
    const Stop stop = driver_.forecast(shown, steps, output, forecasts_);
    for (const FrameId frame : output) lessons_.add_to_batch(frame);
    count_later(subject, [=, this, output = std::move(output)] { ++recall(output, stop, subject, next); });
  }

  void run_whole(const Subject& subject) {
    const std::size_t test = subject.number;
    const Cue cue = cue_from(*subject.sequence, 0, subject.sequence->cs.size(), test);
    Trace trace{test, presenter_.positions_shown(cue, test),
                driver_.predict(presenter_.frames_shown(cue, test),
                                subject.sequence->has_label() ? Reads::last : Reads::all)};
    for (const Token& answer : trace.answers) lessons_.add_to_batch(answer.frame);
    count_later(subject, [=, this, trace = std::move(trace)]() mutable { count_whole(subject, trace); });
  }

  /// Judges the trials that are waiting, in their order.
  void count_batch() {
    for (const auto& count : waiting_) count();
    waiting_.clear();
    lessons_.end_batch();
  }

 private:
  /// `count` judges a trial whose outputs are in the batch.
  template <typename Count>
  void count_later(const Subject& subject, Count count) {
    if (lessons_.needs_batches()) {
      lessons_.add_to_batch(subject.sequence->label);
      waiting_.emplace_back(std::move(count));
      if (lessons_.batch_is_full()) count_batch();
    } else {
      count();
      lessons_.end_batch();
    }
  }

  void count_whole(const Subject& subject, Trace& trace) {
    bool is_first_of_its_kind = trace.test == 0;
    if (subject.sequence->has_label()) {
      std::uint64_t& count = ++classify(trace.answers.back(), subject, 0);
      is_first_of_its_kind = (&count == &counts_.right ? count : counts_.trials() - counts_.right) == 1;
    } else {
      for (std::size_t step = 0; step + lag_ < trace.answers.size(); ++step)
        ++forecast(trace.answers[step], subject, trace.positions[step + lag_]);
    }
    if (!is_first_of_its_kind) return;
    for (const Token& answer : trace.answers) lessons_.us_frames().keep(answer.frame);
    counts_.traces.push_back(std::move(trace));
  }

  Cue cue_from(const StoredSequence& sequence, std::size_t start, std::size_t length,
               std::uint64_t trial) const {
    Cue cue{.noise = request_.noise, .pace = request_.pace};
    for (std::size_t offset = 0; offset < length; ++offset) {
      const bool gap = presenter_.random(Draw::gap, trial, offset).unit() < request_.gap_rate;
      cue.frames.push_back(gap ? no_frame : sequence.cs[(start + offset) % sequence.cs.size()]);
    }
    return cue;
  }

  void add_value_error(FrameId frame, const Subject& subject, std::size_t position) {
    const FrameId wanted = subject.sequence->us_at(position);
    if (wanted == no_frame) return;
    const Pixels given = lessons_.us_frames()[frame];
    const Pixels right = lessons_.us_frames()[wanted];
    ValueError& error = counts_.error;
    ++error.frames;
    error.totals.resize(given.size());
    const bool has_values = subject.source.set != nullptr && subject.sequence->us.empty();
    if (frame == wanted && !has_values) return;
    for (std::size_t pixel = 0; pixel < given.size(); ++pixel) {
      const Scale scale = scale_of(has_values ? subject.source.set->scales : scales_, pixel);
      const double truth = has_values ? value_in(subject.source, position, pixel) : scale.value(right[pixel]);
      error.totals[pixel] += std::abs(scale.value(given[pixel]) - truth);
    }
  }

  /// Measures a frame that should be the one at `position`, and returns whether it is right.
  bool judge(FrameId frame, const Subject& subject, std::size_t position) {
    const StoredSequence& sequence = *subject.sequence;
    add_error(counts_.pixel_error, lessons_.us_frames(), frame, sequence.us_at(position));
    add_value_error(frame, subject, position);
    if (lessons_.is_right(frame, sequence.us_at(position))) return true;
    const std::size_t size = sequence.cs.size();
    for (std::size_t off = 1; off <= request_.tolerance.count; ++off) {
      if (lessons_.is_right(frame, sequence.us_at(position + off))) return true;
      const bool has_earlier = off <= position || sequence.ending == Ending::cyclic;
      const std::size_t earlier = off <= position ? position - off : position + size - off % size;
      if (has_earlier && lessons_.is_right(frame, sequence.us_at(earlier))) return true;
    }
    return false;
  }

  std::uint64_t& declined(const Token& answer) {
    return answer.content == Content::ambiguous ? counts_.ambiguous : counts_.unknown;
  }

  std::uint64_t& forecast(const Token& answer, const Subject& subject, std::size_t position) {
    if (answer.is_frame()) return judge(answer.frame, subject, position) ? counts_.right : counts_.wrong;
    return answer.content == Content::end ? counts_.wrong : declined(answer);
  }

  std::uint64_t& recall(const Sequence& output, Stop stop, const Subject& subject, std::size_t next) {
    const StoredSequence& sequence = *subject.sequence;
    bool all_right = true;
    for (const FrameId frame : output) all_right = judge(frame, subject, next++) && all_right;
    if (!all_right) return counts_.wrong;
    if (stop == Stop::end)
      return sequence.us_at(next + request_.tolerance.count) == no_frame ? counts_.right : counts_.wrong;
    if (stop == Stop::steps) return counts_.right;
    return stop == Stop::ambiguous ? counts_.ambiguous : counts_.unknown;
  }

  std::uint64_t& classify(const Token& answer, const Subject& subject, std::size_t start) {
    const StoredSequence& sequence = *subject.sequence;
    lessons_.us_frames().keep(answer.frame);
    counts_.labels.push_back({sequence.label, answer});
    const bool is_unlearned = !request_.given.empty() && !lessons_.has_taught(sequence.label);
    if (is_unlearned) {
      ++counts_.unlearned;
      counts_.false_accepts += answer.is_frame() ? 1 : 0;
    }
    if (answer.is_frame() && lessons_.is_right(answer.frame, sequence.label)) return counts_.right;
    if (answer.is_frame() || !is_unlearned)
      counts_.mistakes.push_back({&sequence, subject.number, start, answer});
    return answer.is_frame() ? counts_.wrong : declined(answer);
  }

  const Evaluate& request_;
  Scales scales_;
  std::size_t lag_;
  Lessons& lessons_;
  Presenter& presenter_;
  Driver& driver_;
  Forecasts forecasts_;
  EvaluationResult& counts_;
  std::vector<std::function<void()>> waiting_;
};

}  // namespace

void evaluate(const Evaluate& request, const Experiment& experiment, Lessons& lessons, Presenter& presenter,
              Driver& driver, Forecasts forecasts, EvaluationResult& counts) {
  std::vector<Subject> subjects;
  subjects.reserve(request.given.size());
  for (const TestSequence& test : request.given)
    subjects.push_back({&test.sequence, subjects.size(), test.source});
  if (request.given.empty()) {
    for (const StoredSequence* sequence : lessons.sequences())
      subjects.push_back({sequence, subjects.size()});
  } else {
    counts.seen = lessons.seen(request.given);
  }
  Trials trials(request, experiment, lessons, presenter, driver, forecasts, counts);
  if (request.shows_whole) {
    for (const Subject& subject : subjects) trials.run_whole(subject);
    trials.count_batch();
    return;
  }
  std::uint64_t total = 0;
  for (const Subject& subject : subjects) total += cue_starts(*subject.sequence, request.cue_length);
  std::uint64_t wanted = std::min(total, request.samples.value_or(total));
  std::uint64_t trial = 0;
  for (const Subject& subject : subjects) {
    for (std::size_t start = 0; start < cue_starts(*subject.sequence, request.cue_length); ++start, ++trial) {
      // Selection sampling: every subset of the wanted size is equally likely, and comes in stored order.
      if (presenter.random(Draw::sample, trial, 0).below(total - trial) >= wanted) continue;
      --wanted;
      trials.run_cue(subject, start, trial);
    }
  }
  trials.count_batch();
}

std::string advice_on(const EvaluationResult& counts, const Experiment& experiment, const Lessons& lessons,
                      const Simulation& simulation) {
  constexpr std::uint64_t least_trials = 10;
  if (counts.trials() < least_trials || 3 * counts.answered() > counts.trials()) return "";
  const std::string declined = fmt::format(
      "It declined {} of {}", with_commas(counts.ambiguous + counts.unknown), with_commas(counts.trials()));
  if (lessons.sequences().empty())
    return declined + ", since nothing has been learned. Add a `learn` before this entry.";
  if (const std::string cause = simulation.why_declined(); !cause.empty())
    return declined + ", since " + cause;
  const bool ties = counts.ambiguous > counts.unknown;
  const auto has_confidence = [](const Instance& module) {
    return module.parameters.values.contains("confidence");
  };
  const bool can_lower_bar = !ties && std::ranges::any_of(experiment.netlist.modules, has_confidence);
  const char* remedy = ties ? "longer cues or more delays" : "less noise, or fewer frames to learn";
  return fmt::format(
      "{}, since {}. This design recalls what repeats frame for frame. For recordings or new text, try "
      "`--set topology=aligner`, which finds the nearest match at any speed, or `tally` for labelled "
      "recordings; otherwise, try {}.",
      declined,
      ties ? "its votes tied: the same frames were followed by different answers"
           : "too few of the frames matched what it stored",
      can_lower_bar ? "less noise or a lower `confidence`" : remedy);
}

}  // namespace tapline
