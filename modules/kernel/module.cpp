#include "modules/kernel/module.hpp"

#include <stdexcept>

namespace tapline {

Module::Module(const Wiring& wiring)
    : clock_(wiring.clock), sleeper_(wiring.sleeper), number_(wiring.number) {
  SC_HAS_PROCESS(Module);
  SC_METHOD(process);
  dont_initialize();
  if (clock_.every_edge()) {
    sensitive << clock_.signal().posedge_event();
  } else {
    sensitive << sleeper_.event;
    sleeper_.module = this;
    clock_.wake_at(Cycles{0}, sleeper_);
  }
}

State Module::save() { return behaviour() ? behaviour()->save() : State{}; }

void Module::load(const State& state) {
  if (behaviour()) behaviour()->load(state);
}

void Module::forget(const Setup& /*setup*/) {
  if (!save().arrays.empty())
    throw std::runtime_error(std::string{name()} +
                             " cannot be reset: its kind must override `Module::forget`");
}

Activity Module::activity() const {
  auto spent = spent_;
  spent[static_cast<std::size_t>(phase_)] += clock_.now() - phase_start_;
  const Cycles stalled = spent[static_cast<std::size_t>(Phase::stalled)];
  const Cycles idle = spent[static_cast<std::size_t>(Phase::idle)];
  return {clock_.now() - stalled - idle, stalled, idle};
}

void Module::process() {
  clock_.guard([this] { run(); });
}

}  // namespace tapline
