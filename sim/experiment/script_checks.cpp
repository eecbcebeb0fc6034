#include "sim/experiment/script_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "modules/core/limits.hpp"
#include "sim/experiment/pixel_width.hpp"
#include "sim/experiment/stream_reader.hpp"

namespace tapline {
namespace {

/// Upper bounds on the steps and frames of the entries so far. They are doubles, since a product of valid
/// sizes can overflow 64 bits.
class Demand {
 public:
  explicit Demand(const Experiment& experiment) : netlist_(experiment.netlist) {
    for (const StoredSequence& sequence : experiment.past.sequences) learned_ += size_of(sequence.cs);
  }

  void operator()(const Learn& learn) {
    if (learn.stream) add(*learn.stream, example_copies(netlist_));
    const double priming = learn.sequence.ending == Ending::cyclic ? real(netlist_.longest_delay.count) : 1;
    add(real(learn.presentations), size_of(learn.sequence.cs), priming);
    // A design may store all of these. The noisy frames of cues are freed after use.
    if (!learn.noise.is_none()) noisy_frames_ += real(learn.presentations) * size_of(learn.sequence.cs);
    learned_ += size_of(learn.sequence.cs);
  }
  void operator()(const Recall& recall) {
    const double steps = recall.steps ? real(recall.steps->count) : learned_;
    add(recall.cue, steps);
    outputs_ += steps;
  }
  void operator()(const Predict& predict) {
    add(predict.cue, 1);
    outputs_ += most_shown(predict.cue);
  }
  void operator()(const Evaluate& evaluate) {
    if (evaluate.stream) add(*evaluate.stream, 1);
    double frames = evaluate.given.empty() ? learned_ : 0;
    for (const TestSequence& test : evaluate.given) {
      frames += size_of(test.sequence.cs);
      if (evaluate.shows_whole) add(1, std::ceil(size_of(test.sequence.cs) / evaluate.pace.speed), 1);
    }
    if (evaluate.shows_whole) return;
    add(std::min(frames, evaluate.samples ? real(*evaluate.samples) : frames),
        std::ceil(real(evaluate.cue_length.count) / evaluate.pace.speed), real(evaluate.steps.count));
  }
  void operator()(const SetThresholds& /*thresholds*/) { add(1, 0, 0); }
  void operator()(const auto& query) { add(query.cue, 1); }

  double steps() const { return steps_; }
  double outputs() const { return outputs_; }
  double noisy_frames() const { return noisy_frames_; }

 private:
  static double real(std::uint64_t count) { return static_cast<double>(count); }
  static double size_of(const Sequence& sequence) { return real(sequence.size()); }

  static double most_shown(const Cue& cue) {
    return std::ceil(size_of(cue.frames) / cue.pace.speed) * real(cue.hold.last);
  }

  void add(const Stream& stream, std::uint64_t copies) {
    for (const StreamPart& part : stream.parts) add(1, real(part.source.size), 0);
    // A copy may be slower, and has pauses around it.
    for (const StreamExample& example : stream.examples) add(real(copies), 2 * real(example.source.size), 60);
  }
  void add(const Cue& cue, double other_steps) { add(1, most_shown(cue), other_steps); }
  void add(double times, double frames, double other_steps) {
    steps_ += times * (real(netlist_.delays_in_line) + 1 + frames + other_steps);
  }

  const Netlist& netlist_;
  double learned_ = 0;
  double steps_ = 0;
  double outputs_ = 0;
  double noisy_frames_ = 0;
};

/// The kinds of sequence stored so far. `evaluate` classifies the one and recalls the other.
struct StoredKinds {
  bool labelled = false;
  bool plain = false;

  void add(const StoredSequence& sequence) { (sequence.has_label() ? labelled : plain) = true; }
};

void check_terminal(const Entry& entry, const Netlist& netlist, StoredKinds stored) {
  if (std::holds_alternative<Learn>(entry.action)) return;
  const auto* evaluation = std::get_if<Evaluate>(&entry.action);
  if (evaluation && evaluation->stream) stored = {.labelled = true};
  if (evaluation && !evaluation->given.empty()) {
    // A whole sequence is judged by the comparator's answers, as a label is.
    const bool reads_answers = evaluation->shows_whole || evaluation->given.front().sequence.has_label();
    stored = {.labelled = reads_answers, .plain = !reads_answers};
  }
  const bool evaluates = evaluation != nullptr;
  const bool recalls = std::holds_alternative<Recall>(entry.action);
  const bool lists = std::holds_alternative<List>(entry.action);
  if (lists) require_output(netlist, OutputTerminal::sets, entry.where);
  if (evaluates ? stored.plain : recalls) require_output(netlist, OutputTerminal::out, entry.where);
  if (evaluates ? stored.labelled : !recalls && !lists)
    require_output(netlist, OutputTerminal::answer, entry.where);
}

}  // namespace

void require_output(const Netlist& netlist, OutputTerminal terminal, const Location& where) {
  const std::array terminals{std::tuple{netlist.out, "out", "gate.out"},
                             std::tuple{netlist.answer, "answer", "vote.out"},
                             std::tuple{netlist.sets, "sets", "net.out"}};
  const auto& [net, name, example] = terminals.at(static_cast<std::size_t>(terminal));
  if (net) return;
  throw InputError(where, fmt::format("this entry reads the terminal `{}`, which the topology '{}' does not "
                                      "connect; it needs a connection such as `{} -> {}`",
                                      name, netlist.name, example, name));
}

std::vector<Steps> most_steps_before_entries(const Experiment& experiment) {
  Demand demand(experiment);
  std::vector<Steps> steps(1);
  for (const Entry& entry : experiment.workload->script) {
    std::visit(demand, entry.action);
    steps.emplace_back(static_cast<std::uint64_t>(demand.steps()));
  }
  return steps;
}

std::size_t most_output_frames(const Experiment& experiment) {
  Demand demand(experiment);
  for (const Entry& entry : experiment.workload->script) std::visit(demand, entry.action);
  return static_cast<std::size_t>(demand.outputs());
}

void check_script(const Experiment& experiment) {
  if (experiment.chosen_pixel_bits == Bits{1}) {
    const std::string cause = cause_of_grey(experiment);
    if (!cause.empty())
      experiment.config.at("pixel_bits").fail("1 bit holds only black and white, and " + cause);
  }
  Demand demand(experiment);
  const auto pixels = static_cast<double>(experiment.workload->patterns->shape().pixels());
  StoredKinds stored;
  for (const StoredSequence& sequence : experiment.past.sequences) stored.add(sequence);
  for (const Entry& entry : experiment.workload->script) {
    if (const auto* learn = std::get_if<Learn>(&entry.action)) stored.add(learn->sequence);
    check_terminal(entry, experiment.netlist, stored);
    std::visit(demand, entry.action);
    if (demand.steps() > limits::script_steps) {
      throw InputError(entry.where,
                       fmt::format("the script could take more than the limit of {} steps; set `steps` "
                                   "or `presentations` lower",
                                   limits::script_steps));
    }
    if (demand.noisy_frames() * pixels > limits::data_bytes) {
      throw InputError(entry.where, fmt::format("the script's noisy frames pass the limit of {} bytes",
                                                limits::data_bytes));
    }
  }
}

}  // namespace tapline
