#include "sim/output/summary.hpp"

#include <fmt/format.h>

#include "sim/text/printable.hpp"

namespace tapline {
namespace {

std::optional<double> ratio_of(std::uint64_t part, std::uint64_t whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

Steps frames_learned_by(const Experiment& experiment) {
  Steps frames{experiment.learned_streams().frames()};
  for (const StoredSequence& sequence : experiment.past.sequences) frames += Steps{sequence.cs.size()};
  for (const Entry& entry : experiment.workload->script) {
    if (const auto* learn = std::get_if<Learn>(&entry.action)) frames += Steps{learn->sequence.cs.size()};
  }
  return frames;
}

template <typename Report>
std::size_t expectations_in(const std::vector<Report>& reports) {
  std::size_t count = 0;
  for (const EntryResult& report : reports) count += report.expectation_met.has_value() ? 1 : 0;
  return count;
}

}  // namespace

Summary summarise(const Experiment& experiment, const Result& result) {
  Summary summary{.hardware = estimate_of(experiment, result)};
  summary.total = total_cost_of(result.modules, summary.hardware.modules);
  summary.frames_learned = frames_learned_by(experiment);
  summary.stored_bits_per_frame = ratio_of(summary.total.sum.cost.stored.count, summary.frames_learned.count);
  summary.evaluated = total_of(result.evaluations);
  summary.expectations = expectations_in(result.recalls) + expectations_in(result.predictions) +
                         expectations_in(result.classifications) + expectations_in(result.lists);
  summary.expectations_met = summary.expectations - result.unmet_expectations;
  return summary;
}

TotalCost total_cost_of(std::span<const ModuleResult> modules, std::span<const ModuleEstimate> estimates) {
  TotalCost total;
  ModuleResult& sum = total.sum;
  for (const ModuleResult& module : modules) {
    sum.busy += module.busy;
    sum.stalled += module.stalled;
    sum.idle += module.idle;
    sum.cost = sum.cost + module.cost;
  }
  for (const ModuleEstimate& estimate : estimates) total.picojoules += estimate.energy.total();
  return total;
}

std::optional<double> mean_cycles(const StepTimes& times) {
  return ratio_of(times.total.count, times.steps.count);
}

std::optional<double> accuracy_of(const EvaluationResult& evaluation) {
  return ratio_of(evaluation.right, evaluation.trials());
}

std::optional<double> answer_rate_of(const EvaluationResult& evaluation) {
  return ratio_of(evaluation.answered(), evaluation.trials());
}

std::vector<std::string> warnings_of(const Experiment& experiment, const Result& result) {
  std::vector<std::string> all;
  const auto add = [&](const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) all.push_back(printable(warning));
  };
  add(experiment.workload->warnings());
  add(experiment.netlist.warnings);
  add(result.warnings);
  const Estimate estimate = experiment.clock_is_set ? estimate_of(experiment, result) : Estimate{};
  if (estimate.is_overclocked()) {
    add({fmt::format(
        "times and power are for the `clock` that you set, {:.4g} MHz, but on {} this design reaches only "
        "about {:.3g} MHz",
        estimate.clock_mhz.value_or(0), experiment.target->name, estimate.reachable_mhz.value_or(0))});
  }
  return all;
}

}  // namespace tapline
