#include "modules/kernel/module.hpp"

#include <utility>

namespace tapline {
namespace {

Cycles& share_of(Activity& activity, Phase phase) {
  if (phase == Phase::idle) return activity.idle;
  return phase == Phase::stalled ? activity.stalled : activity.busy;
}

}  // namespace

Module::Module(const Wiring& wiring)
    : clock_(wiring.clock), sleeper_(wiring.sleeper), number_(wiring.number) {
  SC_HAS_PROCESS(Module);
  SC_METHOD(run);
  dont_initialize();
  if (clock_.every_edge()) {
    sensitive << clock_.signal().posedge_event();
  } else {
    sensitive << sleeper_.event;
    sleeper_.run = [this] { run(); };
    clock_.wake_at(Cycles{0}, sleeper_);
  }
}

State Module::save() { return behaviour() ? behaviour()->save() : State{}; }

void Module::load(const State& state) {
  if (behaviour()) behaviour()->load(state);
}

Activity Module::activity() const {
  Activity total = activity_;
  share_of(total, phase_) += clock_.now() - phase_start_;
  return total;
}

void Module::enter(Phase phase) {
  share_of(activity_, phase_) += clock_.now() - phase_start_;
  phase_ = phase;
  phase_start_ = clock_.now();
  for (Observer* observer : clock_.observers()) observer->module_state(clock_.now(), number_, phase, winner_);
}

void Module::work(Phase phase, Cycles cycles) {
  enter(phase);
  work_end_ = clock_.now() + std::max(cycles, Cycles{1});
  clock_.wake_at(work_end_, sleeper_);
}

void Module::run() {
  if (clock_.now() < work_end_) return;
  clock_.guard([this] {
    if (std::exchange(started_, true)) {
      on_edge();
    } else {
      start();
    }
  });
}

}  // namespace tapline
