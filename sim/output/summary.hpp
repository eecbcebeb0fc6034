#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/cost/estimate.hpp"

namespace tapline {

/// What some modules cost together.
struct Bill {
  ModuleResult sum;       ///< Without statistics.
  double picojoules = 0;  ///< An estimate.
};

/// What follows from a result. Every result, report and sweep row takes its totals from here.
struct Summary {
  Bill bill;  ///< Of all modules.
  Estimate hardware;
  /// The lengths of the sequences learned, a loaded memory's included. Presentations do not multiply them.
  Steps frames_learned;
  std::optional<double> stored_bits_per_frame;

  EvaluationResult evaluated;  ///< The counts of all `evaluate` entries.
  std::size_t expectations = 0;
  std::size_t expectations_met = 0;
};

Summary summarise(const Experiment& experiment, const Result& result);

Bill bill_of(std::span<const ModuleResult> modules, std::span<const ModuleEstimate> estimates);

/// Cycles a step; none if there was no step.
std::optional<double> mean_cycles(const StepTimes& times);
/// The share of trials that were right; none if there was no trial.
std::optional<double> accuracy_of(const EvaluationResult& evaluation);
/// The share of trials that were right or wrong, rather than declined; none if there was no trial.
std::optional<double> answer_rate_of(const EvaluationResult& evaluation);

/// Those of the patterns, the netlist, the run and the clock, each safe to print.
std::vector<std::string> warnings_of(const Experiment& experiment, const Result& result);

}  // namespace tapline
