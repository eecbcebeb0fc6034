#include "sim/sweep/run/point.hpp"

#include <unistd.h>

#include "sim/io/system_call.hpp"
#include "sim/output/summary.hpp"
#include "sim/run/simulate.hpp"
#include "topologies/config/text.hpp"

namespace tapline::sweeps {
namespace {

Measurements measure_run(const Experiment& experiment, const Result& result) {
  const Summary summary = summarise(experiment, result);
  Measurements values = no_measurements;
  const auto set = [&](std::string_view name, auto value) {
    values.at(measure_named(name)) = without_float_noise(static_cast<double>(value));
  };
  EvaluationResult trials = summary.evaluated;
  if (result.evaluations.empty()) {
    trials.right = summary.expectations_met;
    trials.wrong = result.unmet_expectations;
  } else {
    set("wrong", trials.wrong);
    set("ambiguous", trials.ambiguous);
    set("unknown", trials.unknown);
  }
  set("accuracy", accuracy_of(trials).value_or(no_number));
  set("trials", trials.trials());
  set("right", trials.right);
  set("cycles", result.cycles.count);
  set("stored_bits", summary.bill.sum.cost.stored.count);
  set("energy_estimate_pj", summary.bill.picojoules);
  set("cycles_per_step", mean_cycles(result.recalling).value_or(no_number));
  if (result.recalling.steps > Steps{0}) set("worst_cycles_per_step", result.recalling.worst.count);
  set("learning_cycles_per_step", mean_cycles(result.learning).value_or(no_number));
  set("time_ns",
      static_cast<double>(result.cycles.count) * static_cast<double>(experiment.clock.count) / 1e3);
  set("modules", result.modules.size());
  set("busy_cycles", summary.bill.sum.busy.count);
  set("stalled_cycles", summary.bill.sum.stalled.count);
  set("bits_read", summary.bill.sum.cost.read.count);
  set("bits_written", summary.bill.sum.cost.written.count);
  set("adds", summary.bill.sum.cost.adds);
  set("multiplies", summary.bill.sum.cost.multiplies);
  return values;
}

}  // namespace

Outcome simulate_point(const Plan& plan, const Point& point, const Registry& registry) {
  check_call(::chdir(plan.folder.c_str()) == 0, "cannot enter", plan.folder);
  std::vector<Setting> settings;
  for (const auto& texts : {plan.fixed, plan.settings(point.at)}) {
    for (const std::string& text : texts) settings.push_back(parse_setting(text));
  }
  // The process ends with this point, so freeing the frames would be time lost.
  static const Experiment experiment = load_experiment(plan.base, settings, registry);
  for (const auto& [path, hash] : experiment.inputs.hashes()) {
    const auto planned = plan.inputs.find(path.starts_with('/') ? path : folder_part(plan.file) + path);
    if (planned == plan.inputs.end() || planned->second != hash)
      return {"stale", path + " changed while the sweep was running"};
  }
  const Result result = simulate(experiment);
  return {"ok", joined(result.warnings, "; "), measure_run(experiment, result)};
}

}  // namespace tapline::sweeps
