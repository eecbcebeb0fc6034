#include "sim/run/simulate.hpp"

#include <fmt/core.h>

#include "modules/core/out_of_memory.hpp"
#include "sim/run/script_player.hpp"
#include "sim/run/systemc_reports.hpp"
#include "sim/run/test_bench.hpp"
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

void collect(const Instance& instance, Module* module, bool keep_memory, Result& result) {
  ModuleResult& own = result.modules.emplace_back(ModuleResult{.idle = result.cycles});
  if (keep_memory) result.states.push_back(module ? module->save() : State{});
  if (module == nullptr) return;
  const Activity activity = module->activity();
  own = {activity.busy, activity.stalled, activity.idle};
  const Behaviour* behaviour = module->behaviour();
  if (behaviour == nullptr) return;
  own.cost = behaviour->cost();
  own.statistics = behaviour->statistics();
  for (const std::string& warning : behaviour->warnings())
    result.warnings.push_back(instance.name + ": " + warning);
}

Result build_and_play(const Experiment& experiment, const RunOptions& options) {
  System system("system", experiment.netlist, experiment.workload->stores,
                {.clock = ClockOptions{experiment.clock, options.observers, options.every_edge, patience},
                 .pixel_bits = experiment.pixel_bits(),
                 .seed = experiment.workload->seed});
  TestBench bench("bench", system.terminals());
  restore(experiment, system);

  Result result = while_doing("simulating", [&] { return play_script(experiment, options, bench); });
  for (Observer* observer : options.observers) observer->finish(result.cycles);
  for (std::size_t number = 0; number < experiment.netlist.modules.size(); ++number) {
    collect(experiment.netlist.modules[number], system.module(number), options.keep_memory, result);
  }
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
