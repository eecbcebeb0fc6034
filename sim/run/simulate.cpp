#include "sim/run/simulate.hpp"

#include <fmt/format.h>

#include "modules/core/out_of_memory.hpp"
#include "sim/run/script_player.hpp"
#include "sim/run/systemc_reports.hpp"
#include "sim/run/test_bench.hpp"
#include "sim/run/work_meter.hpp"
#include "topologies/elaborate/system.hpp"

namespace tapline {
namespace {

/// How long a plain clocked module may keep the whole system waiting.
constexpr Cycles patience{20'000'000};

/// SystemC counts time in 64 bits, so the coarsest unit that keeps both edges exact allows the longest run.
void choose_time_resolution(Picoseconds period) {
  std::uint64_t unit = 1;
  while (period.count % (unit * 20) == 0) unit *= 10;
  // Above 1 ns SystemC warns that it raises its default time unit too, which nothing here uses.
  sc_core::sc_report_handler::set_actions(sc_core::SC_ID_DEFAULT_TIME_UNIT_CHANGED_, sc_core::SC_DO_NOTHING);
  sc_core::sc_set_time_resolution(static_cast<double>(unit), sc_core::SC_PS);
}

void restore(const Experiment& experiment, System& system) {
  for (std::size_t number = 0; number < experiment.netlist.modules.size(); ++number) {
    const std::string& name = experiment.netlist.modules[number].name;
    const auto saved = experiment.past.modules.find(name);
    if (saved == experiment.past.modules.end() || system.module(number) == nullptr) continue;
    try {
      system.module(number)->load(saved->second);
    } catch (const InputError& error) {
      throw InputError(Location::in(experiment.past.file), fmt::format("module {}: {}", name, error.what()));
    }
  }
}

/// `loaded` is what the module would have saved before the run, or null.
void collect(const System& system, std::size_t number, const State* loaded, ModuleResult& own) {
  if (const Module* module = system.module(number)) {
    const Activity activity = module->activity();
    own = {activity.busy, activity.stalled, activity.idle};
  }
  const Behaviour* behaviour = system.behaviour(number);
  if (behaviour == nullptr) return;
  const Capacity upstream = system.upstream_of(number);
  own.hardware = behaviour->hardware(upstream);
  own.cost = own.hardware.has_parts() ? own.hardware.cost() : behaviour->cost();
  own.statistics = behaviour->statistics();
  own.has_learned = loaded != nullptr && !behaviour->save().arrays.empty();
  if (own.has_learned) own.preload = behaviour->preload(*loaded, upstream);
}

std::vector<State> states_of(const Netlist& netlist, const System& system) {
  std::vector<State> states(netlist.modules.size());
  for (std::size_t number = 0; number < states.size(); ++number) {
    if (Module* module = system.module(number)) states[number] = module->save();
  }
  return states;
}

Result build_and_play(const Experiment& experiment, const RunOptions& options) {
  System system("system", experiment.netlist, experiment.workload->stores,
                {.clock = ClockOptions{experiment.clock, options.observers, options.every_edge, patience},
                 .pixel_bits = experiment.pixel_bits(),
                 .seed = experiment.workload->seed});
  TestBench bench("bench", system.terminals());
  restore(experiment, system);
  const bool preloads = options.preload && !experiment.past.modules.empty();
  const std::vector<State> loaded = preloads ? states_of(experiment.netlist, system) : std::vector<State>{};

  WorkMeter meter(bench, system, experiment.netlist.modules.size());
  Result result = while_doing("simulating", [&] { return play_script(experiment, options, meter); });
  for (Observer* observer : options.observers) observer->finish(result.cycles);
  for (std::size_t number = 0; number < experiment.netlist.modules.size(); ++number) {
    collect(system, number, preloads ? &loaded[number] : nullptr,
            result.modules.emplace_back(ModuleResult{.idle = result.cycles}));
    const Behaviour* behaviour = system.behaviour(number);
    for (const std::string& warning : behaviour ? behaviour->warnings() : std::vector<std::string>{})
      result.warnings.push_back(experiment.netlist.modules[number].name + ": " + warning);
  }
  meter.finish(result);
  if (options.keep_memory) result.states = states_of(experiment.netlist, system);
  return result;
}

}  // namespace

Result simulate(const Experiment& experiment, const RunOptions& options) {
  route_systemc_reports();
  choose_time_resolution(experiment.clock);
  return while_doing("building the system or reading its state",
                     [&] { return build_and_play(experiment, options); });
}

}  // namespace tapline
