#include "sim/sweep/run/point.hpp"

#include <unistd.h>

#include <algorithm>

#include "modules/core/text.hpp"
#include "sim/io/system_call.hpp"
#include "sim/output/summary.hpp"
#include "sim/rtl/tools.hpp"
#include "sim/run/simulate.hpp"
#include "sim/text/printable.hpp"

namespace tapline::sweeps {
namespace {

bool has_verilog(const Experiment& experiment, const Result& result) {
  const auto lacks = [](const ModuleResult& module) { return !module.hardware.lacks.empty(); };
  try {
    rtl::check_exportable(experiment.netlist);
    // An export learns all the lessons first, so it need not lack what a script that learns again does.
    if (std::ranges::any_of(result.modules, lacks))
      rtl::check_exportable(experiment.netlist, simulate(experiment, {.part = ScriptPart::lessons}));
    return true;
  } catch (const InputError&) {
    return false;
  }
}

std::vector<std::pair<std::string, double>> areas_of(const Netlist& netlist, const Estimate& estimate) {
  constexpr std::size_t most_named = 7;
  constexpr std::size_t name_columns = 40;
  if (!estimate.size) return {};
  std::map<std::string, double> groups{{"stream", estimate.stream.size.value_or(Size{}).area}};
  for (std::size_t number = 0; number < netlist.modules.size(); ++number)
    groups[cut_to(netlist.modules[number].group, name_columns)] +=
        estimate.modules[number].size.value_or(Size{}).area;
  std::vector<std::pair<std::string, double>> areas(groups.begin(), groups.end());
  std::ranges::sort(areas, {}, [](const auto& group) { return std::pair{-group.second, group.first}; });
  for (; areas.size() > most_named + 1; areas.pop_back())
    areas[most_named] = {"the rest", areas[most_named].second + areas.back().second};
  return areas;
}

Measurements measure_run(const Experiment& experiment, const Result& result, const Summary& summary) {
  Measurements values = no_measurements;
  const auto set = [&](std::string_view name, auto value) {
    values.at(measure_named(name)) = without_float_noise(static_cast<double>(value));
  };
  EvaluationResult trials = summary.evaluated;
  if (result.evaluations.empty()) {
    trials.right = summary.expectations_met;
    trials.wrong = result.unmet_expectations;
  } else if (trials.listening && trials.listening->counts) {
    const DetectionCounts& counts = *trials.listening->counts;
    set("hits", counts.hits);
    set("misses", counts.misses);
    set("false_alarms", counts.false_alarms);
    set("hit_rate", counts.hit_rate().value_or(no_number));
    set("f1", counts.f1().value_or(no_number));
    set("false_alarms_per_hour", counts.false_alarms_per_hour().value_or(no_number));
    set("false_alarms_per_hour_and_label", counts.false_alarms_per_hour_and_label().value_or(no_number));
    set("mean_latency_frames", counts.mean_latency().value_or(no_number));
    set("mean_latency_seconds", counts.in_seconds(counts.mean_latency()).value_or(no_number));
    set("worst_latency_seconds", counts.in_seconds(counts.worst_latency).value_or(no_number));
  } else {
    set("wrong", trials.wrong);
    set("ambiguous", trials.ambiguous);
    set("unknown", trials.unknown);
    set("answer_rate", answer_rate_of(trials).value_or(no_number));
    set("mean_absolute_error", trials.error.mean().value_or(no_number));
  }
  set("accuracy", accuracy_of(trials).value_or(no_number));
  set("trials", trials.trials());
  set("right", trials.right);
  set("cycles", result.cycles.count);
  set("stored_bits", summary.total.sum.cost.stored.count);
  set("energy_estimate_pj", summary.hardware.energy.total());
  set("cycles_per_step", mean_cycles(result.recalling).value_or(no_number));
  if (result.recalling.steps > Steps{0}) set("worst_cycles_per_step", result.recalling.worst.count);
  set("learning_cycles_per_step", mean_cycles(result.learning).value_or(no_number));
  set("time_ns", summary.hardware.seconds(result.cycles).value_or(no_number) * 1e9);
  set("modules", result.modules.size());
  set("busy_cycles", summary.total.sum.busy.count);
  set("stalled_cycles", summary.total.sum.stalled.count);
  set("bits_read", summary.total.sum.cost.read.count);
  set("bits_written", summary.total.sum.cost.written.count);
  set("adds", summary.total.sum.cost.adds);
  set("multiplies", summary.total.sum.cost.multiplies);
  for (const Figure& figure : figures()) set(figure.name, figure.of(summary.hardware).value_or(no_number));
  set("worst_step_ns", 1e9 / summary.hardware.steps_per_second.value_or(no_number));
  set("has_verilog", has_verilog(experiment, result));
  return values;
}

}  // namespace

PointOutcome measure_point(const Plan& plan, const Point& point, const Registry& registry,
                           const Measurer& measure) {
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
  return measure(experiment);
}

PointOutcome simulated(const Experiment& experiment) {
  const Result result = simulate(experiment);
  const Summary summary = summarise(experiment, result);
  const Estimate& hardware = summary.hardware;
  std::vector<std::string> warnings = result.warnings;
  if (hardware.is_overclocked())
    warnings.emplace_back("times and power are for the `clock` that you set, which this design cannot reach");
  return {.status = "ok",
          .message = joined(warnings, "; "),
          .values = measure_run(experiment, result, summary),
          .target = experiment.target->name,
          .evaluated_on = std::string{result.evaluations.empty() ? "" : name_of(summary.evaluated.seen)},
          .misfit = hardware.misfit,
          .areas = areas_of(experiment.netlist, hardware)};
}

rtl::Export trained_if_possible(const Experiment& experiment, const std::string& folder) {
  try {
    return rtl::write_export(experiment, *experiment.target, folder);
  } catch (const rtl::CannotPreload&) {
    return rtl::write_export(experiment, *experiment.target, folder, {.untrained = true});
  }
}

PointOutcome routed(const Experiment& experiment, const std::string& scratch) {
  const Target& target = *experiment.target;
  rtl::check_exportable(experiment.netlist);
  const rtl::Export design = trained_if_possible(experiment, scratch);
  rtl::Yosys{}.run(design.folder, target);
  const rtl::Routing routing = rtl::Nextpnr{target}.route(design, target);
  PointOutcome outcome{.status = "ok", .message = routing.failure};
  outcome.values[cells_measure] = static_cast<double>(routing.logic_cells);
  outcome.values[rams_measure] = static_cast<double>(routing.ram_blocks);
  outcome.values[reachable_measure] = routing.clock_mhz.value_or(no_number);
  outcome.values[fits_measure] = routing.clock_mhz ? 1 : 0;
  return outcome;
}

}  // namespace tapline::sweeps
