#include "sim/run/script_player.hpp"

#include <algorithm>
#include <functional>

#include "sim/experiment/data.hpp"
#include "sim/experiment/script_checks.hpp"
#include "sim/experiment/stream_reader.hpp"
#include "sim/run/evaluation.hpp"
#include "sim/run/listening.hpp"

namespace tapline {
namespace {

class ScriptPlayer {
 public:
  ScriptPlayer(const Experiment& experiment, Simulation& simulation, ScriptPart part)
      : experiment_(experiment),
        part_(part),
        simulation_(simulation),
        script_(experiment.workload->script),
        us_patterns_(*experiment.workload->us_patterns),
        presenter_(experiment),
        driver_(experiment.netlist, simulation),
        lessons_(us_patterns_, [this] { driver_.tidy_frames(); }) {
    driver_.free_unheld_frames(experiment.workload->stores, {&simulation, &lessons_});
    for (const StoredSequence& sequence : experiment.past.sequences) remember(sequence);
    for (const NoisyLesson& lesson : experiment.past.noisy_lessons) lessons_.add(lesson);
  }

  Result play() {
    const std::vector<Steps> steps_before = most_steps_before_entries(experiment_);
    for (entry_ = 0; entry_ < script_.size(); ++entry_) {
      const auto& action = script_[entry_].action;
      const bool changes_memory =
          std::holds_alternative<Learn>(action) || std::holds_alternative<SetThresholds>(action);
      if (part_ == ScriptPart::lessons && !changes_memory) continue;
      experiment_.workload->stores.expect_at_most(steps_before.back() - steps_before[entry_]);
      presenter_.begin_entry(entry_);
      driver_.begin_entry(entry_);
      entry_start_ = driver_.counts().cycles;
      std::visit([this](const auto& own) { run(own); }, action);
    }
    if (part_ == ScriptPart::questions && result_.evaluations.empty()) show_first_lesson();
    static_cast<CycleCounts&>(result_) = driver_.counts();
    return std::move(result_);
  }

 private:
  /// For a script that asks nothing.
  void show_first_lesson() {
    if (driver_.counts().cycles == Cycles{} && !lessons_.sequences().empty())
      driver_.predict(lessons_.sequences().front()->cs);
    const auto* learn = script_.empty() ? nullptr : std::get_if<Learn>(&script_.front().action);
    if (learn == nullptr || !learn->stream) return;
    constexpr std::uint64_t most_frames = 1000;
    StreamReader reader(*learn->stream, experiment_, 1);
    driver_.clear();
    for (std::uint64_t frame = 0; frame < std::min(reader.size(), most_frames); ++frame)
      driver_.show(reader.next());
  }

  void run(const Learn& learn) {
    const bool teaches = part_ != ScriptPart::questions;
    if (!learn.stream) learn_sequence(learn, teaches);
    if (learn.stream && teaches) learn_stream(driver_, *learn.stream, experiment_);
    const bool more =
        entry_ + 1 < script_.size() && std::holds_alternative<Learn>(script_[entry_ + 1].action);
    if (teaches && !more) driver_.settle();
  }

  void learn_sequence(const Learn& learn, bool teaches) {
    for (std::uint64_t presentation = 0; teaches && presentation < learn.presentations; ++presentation)
      driver_.learn(learn.sequence, presenter_.cs_of(learn, presentation),
                    presenter_.us_of(learn, presentation));
    remember(learn.sequence, learn.source);
    if (!learn.noise.is_none()) {
      lessons_.add(NoisyLesson{lessons_.sequences().size() - 1, learn.noise, learn.presentations,
                               experiment_.random_key(entry_)});
    }
  }

  void run(const SetThresholds& request) {
    const Detecting& detector = *simulation_.detector();
    std::map<std::string, double> thresholds = request.by_label;
    if (request.of_all) {
      for (const auto& [label, old] : thresholds_of(detector, us_patterns_))
        thresholds[label] = *request.of_all;
    }
    set_thresholds(driver_, detector, *experiment_.workload, thresholds);
  }

  void run_stream(const Stream& stream, EvaluationResult& report) {
    const Listening& heard =
        report.listening.emplace(listen(driver_, *simulation_.detector(), stream, experiment_));
    report.seen = seen_of(stream, experiment_.learned_streams(entry_), experiment_.inputs);
    report.right = heard.events.size() - heard.missed.size();
    report.unknown = heard.missed.size();
    report.wrong = heard.counts ? heard.counts->false_alarms : 0;
    close(report, std::nullopt);
  }

  void run(const Recall& recall) {
    RecallResult& report = result_.recalls.emplace_back();
    report.cue = presenter_.frames_shown(recall.cue);
    report.stop = driver_.forecast(report.cue, recall.steps.value_or(frames_learned_), report.output,
                                   recall.steps ? simulation_.forecasts() : Forecasts::never);
    keep(report.output);
    std::optional<bool> met = judge(report.output, recall.expect, report.pixel_error);
    if (recall.expect_stop) met = met.value_or(true) && report.stop == *recall.expect_stop;
    close(report, met);
  }

  void run(const Predict& predict) {
    PredictionResult& report = result_.predictions.emplace_back();
    report.cue = presenter_.frames_shown(predict.cue);
    report.answers = driver_.predict(report.cue);
    for (std::size_t step = 0; const std::size_t position : presenter_.positions_shown(predict.cue))
      report.answers.at(step++).novelty += clipped_novelty(predict.cue.source, position);
    Sequence frames(report.answers.size());
    std::ranges::transform(report.answers, frames.begin(), &Token::frame);
    keep(frames);
    EvaluationResult counts;
    counts.ambiguous = std::ranges::count(report.answers, Content::ambiguous, &Token::content);
    counts.right = frames.size() - std::ranges::count(frames, no_frame);
    counts.unknown = frames.size() - counts.right - counts.ambiguous;
    if (!predict.expect) report.advice = advice_on(counts, experiment_, lessons_, simulation_);
    close(report, judge(frames, predict.expect, report.pixel_error));
  }

  void run(const Classify& classify) {
    ClassificationResult& report = result_.classifications.emplace_back();
    report.cue = presenter_.frames_shown(classify.cue);
    report.answer = driver_.predict(report.cue, Reads::last).back();
    const Excerpt& source = classify.cue.source;
    for (std::size_t position = 0; position < source.size; ++position)
      report.answer.novelty += clipped_novelty(source, position) / static_cast<float>(source.size);
    keep({report.answer.frame});
    close(report, classify.expect ? std::optional{meets(us_patterns_, report.answer.frame, *classify.expect)}
                                  : std::nullopt);
  }

  void run(const List& list) {
    ListResult& report = result_.lists.emplace_back();
    report.cue = presenter_.frames_shown(list.cue);
    report.associations = driver_.list(report.cue, list.first);
    keep(report.associations);
    close(report, judge(report.associations, list.expect, report.pixel_error));
  }

  void run(const Evaluate& request) {
    EvaluationResult& report = result_.evaluations.emplace_back();
    if (request.stream) {
      run_stream(*request.stream, report);
      return;
    }
    evaluate(request, experiment_, lessons_, presenter_, driver_, simulation_.forecasts(), report);
    report.advice = advice_on(report, experiment_, lessons_, simulation_);
    if (report.trials() == 0) {
      result_.warnings.push_back(script_[entry_].where.text() +
                                 (request.given.empty() ? ": nothing stored is long enough to evaluate"
                                                        : ": the sequence is too short to evaluate"));
    }
    close(report, std::nullopt);
  }

  /// The result shows these frames after the run.
  void keep(const Sequence& outputs) {
    for (const FrameId frame : outputs) us_patterns_.frames().keep(frame);
  }

  void remember(const StoredSequence& sequence, const Excerpt& source = {}) {
    lessons_.add(sequence, source);
    frames_learned_ += Steps{sequence.cs.size()};
  }

  /// Measures each frame against the one expected, or else the pattern that it is named as.
  std::optional<bool> judge(const Sequence& frames, const std::optional<Sequence>& expected,
                            PixelError& error) const {
    for (std::size_t at = 0; at < frames.size(); ++at) {
      const FrameId wanted = expected && at < expected->size() ? (*expected)[at] : no_frame;
      add_error(error, us_patterns_.frames(), frames[at],
                wanted == no_frame ? us_patterns_.identify(frames[at]) : wanted);
    }
    if (!expected) return std::nullopt;
    return std::ranges::equal(frames, *expected, std::bind_front(meets, std::cref(us_patterns_)));
  }

  void close(EntryResult& report, std::optional<bool> expectation_met) {
    report.entry = entry_;
    report.cycles = driver_.counts().cycles - entry_start_;
    report.expectation_met = expectation_met;
    if (!expectation_met.value_or(true)) ++result_.unmet_expectations;
  }

  const Experiment& experiment_;
  ScriptPart part_;
  Simulation& simulation_;
  const Script& script_;
  const Patterns& us_patterns_;
  Result result_;
  Presenter presenter_;
  Driver driver_;
  Lessons lessons_;
  Steps frames_learned_;
  std::size_t entry_ = 0;
  Cycles entry_start_;
};

}  // namespace

Result play_script(const Experiment& experiment, Simulation& simulation, ScriptPart part) {
  return ScriptPlayer(experiment, simulation, part).play();
}

}  // namespace tapline
