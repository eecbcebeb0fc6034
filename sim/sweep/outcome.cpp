#include "sim/sweep/outcome.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "sim/output/summary.hpp"

namespace tapline::sweeps {

Measurements measure_run(const Experiment& experiment, const Result& result) {
  const Summary summary = summarise(experiment, result);
  Measurements values = no_measurements;
  const auto set = [&](std::string_view name, auto value) {
    values.at(measure_named(name)) = without_float_noise(static_cast<double>(value));
  };
  EvaluationResult trials = summary.evaluated;
  if (result.evaluations.empty()) {
    trials.right = summary.expectations - summary.unmet_expectations;
    trials.wrong = summary.unmet_expectations;
  } else {
    set("wrong", trials.wrong);
    set("ambiguous", trials.ambiguous);
    set("unknown", trials.unknown);
  }
  set("accuracy", accuracy_of(trials).value_or(no_number));
  set("trials", trials.trials());
  set("right", trials.right);
  set("cycles", summary.cycles.count);
  set("stored_bits", summary.cost.stored.count);
  set("energy_estimate_pj", summary.picojoules);
  set("cycles_per_step", mean_cycles(summary.recalling).value_or(no_number));
  if (summary.recalling.steps > Steps{0}) set("worst_cycles_per_step", summary.recalling.worst.count);
  set("learning_cycles_per_step", mean_cycles(summary.learning).value_or(no_number));
  set("time_ns",
      static_cast<double>(summary.cycles.count) * static_cast<double>(experiment.clock.count) / 1e3);
  set("modules", result.modules.size());
  set("busy_cycles", summary.busy.count);
  set("stalled_cycles", summary.stalled.count);
  set("bits_read", summary.cost.read.count);
  set("bits_written", summary.cost.written.count);
  set("adds", summary.cost.adds);
  set("multiplies", summary.cost.multiplies);
  return values;
}

double without_float_noise(double number) {
  if (std::isnan(number) || number == std::floor(number)) return number;
  const std::string digits = fmt::format("{:.12g}", number);
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

}  // namespace tapline::sweeps
