#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/cost/estimate.hpp"

namespace tapline {

/// The summed cost of several modules.
struct TotalCost {
  ModuleResult sum;       ///< Without statistics.
  double picojoules = 0;  ///< An estimate.
};

/// Totals derived from a result. The terminal, JSON, reports and sweeps all take them from here.
struct Summary {
  TotalCost total;  ///< Of all modules.
  Estimate hardware;
  /// The lengths of the sequences learned, a loaded memory's included. Presentations do not multiply them.
  Steps frames_learned;
  std::optional<double> stored_bits_per_frame;

  EvaluationResult evaluated;  ///< The counts of all `evaluate` entries.
  std::size_t expectations = 0;
  std::size_t expectations_met = 0;
};

Summary summarise(const Experiment& experiment, const Result& result);

TotalCost total_cost_of(std::span<const ModuleResult> modules, std::span<const ModuleEstimate> estimates);

/// Cycles per step; none if there was no step.
std::optional<double> mean_cycles(const StepTimes& times);
/// The share of trials that were right; none if there was no trial.
std::optional<double> accuracy_of(const EvaluationResult& evaluation);
/// The share of trials that were right or wrong, rather than declined; none if there was no trial.
std::optional<double> answer_rate_of(const EvaluationResult& evaluation);

/// The warnings about the patterns, the netlist, the run and the clock, each safe to print.
std::vector<std::string> warnings_of(const Experiment& experiment, const Result& result);

}  // namespace tapline
