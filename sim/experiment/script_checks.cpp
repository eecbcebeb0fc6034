#include "sim/experiment/script_checks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "modules/core/limits.hpp"

namespace tapline {
namespace {

/// Upper bounds on what the entries so far take, in reals, since products of valid sizes can pass 64 bits.
class Demand {
 public:
  explicit Demand(const Experiment& experiment) : netlist_(experiment.netlist) {
    for (const StoredSequence& sequence : experiment.past.sequences) learned_ += size_of(sequence.cs);
  }

  void operator()(const Learn& learn) {
    const double priming = learn.sequence.ending == Ending::cyclic ? real(netlist_.longest_delay.count) : 1;
    add(real(learn.presentations), size_of(learn.sequence.cs), priming, learn.noise);
    learned_ += size_of(learn.sequence.cs);
  }
  void operator()(const Recall& recall) {
    add(recall.cue, recall.steps ? real(recall.steps->count) : learned_);
  }
  void operator()(const Evaluate& evaluate) {
    add(std::min(learned_, evaluate.samples ? real(*evaluate.samples) : learned_),
        real(evaluate.cue_length.count), real(evaluate.steps.count), evaluate.noise);
  }
  void operator()(const auto& query) { add(query.cue, 1); }

  double steps() const { return steps_; }
  double noisy_frames() const { return noisy_frames_; }

 private:
  static double real(std::uint64_t count) { return static_cast<double>(count); }
  static double size_of(const Sequence& sequence) { return real(sequence.size()); }

  void add(const Cue& cue, double other_steps) {
    add(1, size_of(cue.frames) * real(cue.hold.last), other_steps, cue.noise);
  }
  void add(double times, double frames, double other_steps, const Noise& noise) {
    steps_ += times * (real(netlist_.delays_in_line) + 1 + frames + other_steps);
    if (noise.invert > 0 || noise.move > 0) noisy_frames_ += times * frames;
  }

  const Netlist& netlist_;
  double learned_ = 0;
  double steps_ = 0;
  double noisy_frames_ = 0;
};

void check_terminal(const Entry& entry, const Netlist& netlist, bool labelled) {
  const auto require = [&](bool connected, std::string_view terminal, std::string_view example) {
    if (connected) return;
    throw InputError(entry.where,
                     fmt::format("this entry reads the terminal `{}`, which the topology '{}' does not "
                                 "connect; it needs a connection such as `{} -> {}`",
                                 terminal, netlist.name, example, terminal));
  };
  if (std::holds_alternative<Learn>(entry.action)) return;
  if (std::holds_alternative<List>(entry.action)) {
    require(netlist.sets.has_value(), "sets", "net.out");
  } else if (std::holds_alternative<Recall>(entry.action) ||
             (std::holds_alternative<Evaluate>(entry.action) && !labelled)) {
    require(netlist.out.has_value(), "out", "gate.out");
  } else {
    require(netlist.answer.has_value(), "answer", "vote.out");
  }
}

}  // namespace

Steps most_script_steps(const Experiment& experiment) {
  Demand demand(experiment);
  for (const Entry& entry : experiment.workload->script) std::visit(demand, entry.action);
  return Steps{static_cast<std::uint64_t>(demand.steps())};
}

void check_script(const Experiment& experiment) {
  Demand demand(experiment);
  const auto pixels = static_cast<double>(experiment.workload->patterns->shape().pixels());
  bool labelled = std::ranges::any_of(experiment.past.sequences, &StoredSequence::has_label);
  for (const Entry& entry : experiment.workload->script) {
    const auto* learn = std::get_if<Learn>(&entry.action);
    labelled = labelled || (learn != nullptr && learn->sequence.has_label());
    check_terminal(entry, experiment.netlist, labelled);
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
