#include "sim/run/simulate.hpp"

#include "modules/core/out_of_memory.hpp"
#include "sim/experiment/script_checks.hpp"
#include "sim/run/score_observer.hpp"
#include "sim/run/script_player.hpp"
#include "sim/run/simulation.hpp"

namespace tapline {
namespace {

Result build_and_play(const Experiment& experiment, const RunOptions& options) {
  const Steps most = options.progress ? most_steps_before_entries(experiment).back() : Steps{};
  const auto report = [&](Steps done) {
    if (options.progress) options.progress(done, most);
  };
  Simulation simulation(experiment, options, [&] { report({}); });
  const Kernel::Turn turn(simulation.kernel(), [&] { report(simulation.steps_taken()); });
  for (Observer* observer : options.observers) {
    if (auto* scores = dynamic_cast<ScoreObserver*>(observer)) scores->detector = simulation.detector();
  }
  Result result =
      while_doing("simulating", [&] { return play_script(experiment, simulation, options.part); });
  for (Observer* observer : options.observers) observer->finish(result.cycles);
  simulation.add_modules(result);
  if (options.keep_memory) result.states = simulation.states();
  return result;
}

}  // namespace

Result simulate(const Experiment& experiment, const RunOptions& options) {
  return while_doing("building the system or reading its state",
                     [&] { return build_and_play(experiment, options); });
}

}  // namespace tapline
