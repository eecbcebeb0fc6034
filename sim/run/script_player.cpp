#include "sim/run/script_player.hpp"

#include <algorithm>
#include <unordered_set>

#include "sim/run/evaluation.hpp"

namespace tapline {
namespace {

class ScriptPlayer {
 public:
  ScriptPlayer(const Experiment& experiment, const RunOptions& options, Stepper& system)
      : script_(experiment.workload->script),
        us_patterns_(*experiment.workload->us_patterns),
        presenter_(experiment, options, system, result_) {
    for (const StoredSequence& sequence : experiment.past.sequences) remember(sequence);
  }

  Result play() {
    for (entry_ = 0; entry_ < script_.size(); ++entry_) {
      presenter_.begin_entry(entry_);
      entry_start_ = result_.cycles;
      std::visit([this](const auto& action) { run(action); }, script_[entry_].action);
    }
    return std::move(result_);
  }

 private:
  void run(const Learn& learn) {
    presenter_.learn(learn);
    remember(learn.sequence);
    const bool more =
        entry_ + 1 < script_.size() && std::holds_alternative<Learn>(script_[entry_ + 1].action);
    if (!more) presenter_.settle();
  }

  void run(const Recall& recall) {
    RecallResult& report = result_.recalls.emplace_back();
    report.cue = presenter_.prepare(recall.cue);
    report.stop = presenter_.recall(report.cue, recall.steps.value_or(frames_learned_), report.output);
    std::optional<bool> met = matches(report.output, recall.expect);
    if (recall.expect_stop) met = met.value_or(true) && report.stop == *recall.expect_stop;
    close(report, met);
  }

  void run(const Predict& predict) {
    PredictionResult& report = result_.predictions.emplace_back();
    report.cue = presenter_.prepare(predict.cue);
    report.answers = presenter_.predict(report.cue);
    Sequence frames(report.answers.size());
    std::ranges::transform(report.answers, frames.begin(), &Token::frame);
    close(report, matches(frames, predict.expect));
  }

  void run(const Classify& classify) {
    ClassificationResult& report = result_.classifications.emplace_back();
    report.cue = presenter_.prepare(classify.cue);
    report.answer = presenter_.predict(report.cue).back();
    close(report,
          classify.expect ? matches({report.answer.frame}, Sequence{*classify.expect}) : std::nullopt);
  }

  void run(const List& list) {
    ListResult& report = result_.lists.emplace_back();
    report.cue = presenter_.prepare(list.cue);
    std::unordered_set<FrameId> seen;
    for (const FrameId frame : presenter_.list(report.cue, list.first)) {
      if (seen.insert(frame).second) report.associations.push_back(frame);
    }
    close(report, matches(report.associations, list.expect));
  }

  void run(const Evaluate& request) {
    EvaluationResult& report = result_.evaluations.emplace_back();
    evaluate(request, stored_, us_patterns_, presenter_, report);
    if (report.trials() == 0) {
      result_.warnings.push_back(script_[entry_].where.text() +
                                 ": nothing stored is long enough to evaluate");
    }
    close(report, std::nullopt);
  }

  void remember(const StoredSequence& sequence) {
    stored_.push_back(&sequence);
    frames_learned_ += Steps{sequence.cs.size()};
  }

  /// Frames match as their reported names do, so an expected null is met by a frame without a name too.
  std::optional<bool> matches(const Sequence& frames, const std::optional<Sequence>& expected) const {
    if (!expected) return std::nullopt;
    return std::ranges::equal(frames, *expected, {}, [this](FrameId frame) {
      return frame == no_frame ? no_frame : us_patterns_.identify(frame);
    });
  }

  void close(EntryResult& report, std::optional<bool> expectation_met) {
    report.entry = entry_;
    report.cycles = result_.cycles - entry_start_;
    report.expectation_met = expectation_met;
    if (!expectation_met.value_or(true)) ++result_.unmet_expectations;
  }

  const Script& script_;
  const Patterns& us_patterns_;
  Result result_;
  Presenter presenter_;
  std::vector<const StoredSequence*> stored_;
  Steps frames_learned_;
  std::size_t entry_ = 0;
  Cycles entry_start_;
};

}  // namespace

Result play_script(const Experiment& experiment, const RunOptions& options, Stepper& system) {
  return ScriptPlayer(experiment, options, system).play();
}

}  // namespace tapline
