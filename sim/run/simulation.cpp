#include "sim/run/simulation.hpp"

#include <fmt/format.h>

#include "sim/run/test_bench.hpp"
#include "sim/run/work_meter.hpp"
#include "topologies/elaborate/system.hpp"
#include "topologies/netlist/words.hpp"

namespace tapline {

struct Simulation::Parts {
  Parts(const Experiment& experiment, const RunOptions& options)
      : system("system", experiment.netlist, experiment.workload->stores,
               {.clock = ClockOptions{.period = experiment.clock,
                                      .observers = options.observers,
                                      .every_edge = options.every_edge,
                                      .patience = TestBench::patience,
                                      .period_is_for_listeners = true},
                .pixel_bits = experiment.pixel_bits(),
                .seed = experiment.workload->seed,
                .steps_per_second = experiment.workload->stream.value_or(StreamEncoding{}).rate}),
        bench("bench", system.terminals()),
        meter(bench, system, experiment.netlist.modules.size()),
        loaded(experiment.netlist.modules.size()) {
    system.load(experiment.past.modules, experiment.past.file);
    if (options.preload && !experiment.past.modules.empty()) loaded = states();
  }

  std::vector<State> states() const {
    std::vector<State> all(loaded.size());
    for (std::size_t number = 0; number < all.size(); ++number) {
      if (Module* module = system.module(number)) all[number] = module->save();
    }
    return all;
  }

  System system;
  TestBench bench;
  WorkMeter meter;
  std::vector<State> loaded;  ///< With `RunOptions::preload`: what each module held before the first step.
};

Simulation::Simulation(const Experiment& experiment, const RunOptions& options,
                       const std::function<void()>& on_pause)
    : experiment_(experiment), kernel_(experiment.clock) {
  const Kernel::Turn turn(kernel_, on_pause);
  parts_ = std::make_unique<Parts>(experiment, options);
}

Simulation::~Simulation() {
  const Kernel::Turn turn(kernel_);
  parts_.reset();
}

const Outcome& Simulation::step(const Stimulus& stimulus) {
  heartbeat();
  in_step_ = true;
  const Outcome& outcome = parts_->meter.step(stimulus);
  in_step_ = false;
  steps_ += Steps{1};
  return outcome;
}

ModuleResult Simulation::result_of(std::size_t module, Cycles cycles, const Capacity& upstream) const {
  const System& system = parts_->system;
  ModuleResult own{.idle = cycles};
  if (const Module* sleeper = system.module(module)) {
    const Activity activity = sleeper->activity();
    own = {activity.busy, activity.stalled, activity.idle};
  }
  const Behaviour* behaviour = system.behaviour(module);
  if (behaviour == nullptr) return own;
  own.hardware = behaviour->hardware(upstream);
  if (own.hardware.has_parts())
    own.hardware += buffer_parts(experiment_.netlist, module, experiment_.pixel_bits());
  own.cost = own.hardware.has_parts() ? own.hardware.cost() : behaviour->cost();
  own.statistics = behaviour->statistics();
  const State& loaded = parts_->loaded[module];
  // Every network's module saves its count of places, even if the network itself saves nothing.
  own.has_learned = loaded.arrays.size() > loaded.arrays.count("next_place");
  if (own.has_learned) own.preload = behaviour->preload(loaded, upstream);
  return own;
}

void Simulation::add_modules(Result& result) const {
  const std::vector<Capacity> upstream = parts_->system.upstream_capacities();
  for (std::size_t number = 0; number < experiment_.netlist.modules.size(); ++number)
    result.modules.push_back(result_of(number, result.cycles, upstream[number]));
  std::ranges::move(warnings(), std::back_inserter(result.warnings));
  warn_if_nothing_was_freed(result);
  parts_->meter.add_shares(result);
}

void Simulation::warn_if_nothing_was_freed(Result& result) const {
  constexpr std::size_t least_megabytes = 32;
  const std::size_t megabytes = experiment_.workload->stores.temporary_bytes() / 1'000'000;
  if (megabytes < least_megabytes) return;
  for (std::size_t number = 0; number < experiment_.netlist.modules.size(); ++number) {
    HeldFrames held(0);
    parts_->system.list_frames_of(number, held);
    if (!held.has_everything()) continue;
    result.warnings.push_back(
        fmt::format("{}: its kind has no `list_frames`, so {} MB of frames could not be freed; override it",
                    experiment_.netlist.modules[number].name, megabytes));
    return;
  }
}

void Simulation::list_frames(HeldFrames& held) const { parts_->system.list_frames(held); }

std::vector<std::string> Simulation::warnings() const {
  std::vector<std::string> all;
  for (std::size_t number = 0; number < experiment_.netlist.modules.size(); ++number) {
    const Behaviour* behaviour = parts_->system.behaviour(number);
    if (behaviour == nullptr) continue;
    for (const std::string& warning : behaviour->warnings())
      all.push_back(experiment_.netlist.modules[number].name + ": " + warning);
  }
  return all;
}

std::vector<LabelScore> Simulation::scores() { return parts_->system.scores(); }

Forecasts Simulation::forecasts() const { return parts_->system.forecasts(); }

const Detecting* Simulation::detector() const { return parts_->system.detector(); }

std::string Simulation::why_declined() const { return parts_->system.why_declined(); }

std::vector<State> Simulation::states() const { return parts_->states(); }

}  // namespace tapline
