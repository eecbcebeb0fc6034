#pragma once

#include <optional>

#include "modules/kernel/module.hpp"
#include "sim/run/stepper.hpp"

namespace tapline {

/// Drives a system's terminals, one step at a time. The system's clock runs only during a step.
class TestBench final : public Module, public Stepper {
 public:
  /// For `ClockOptions`: how long a plain clocked module may keep the whole system waiting.
  static constexpr Cycles patience{20'000'000};

  /// SystemC takes the name from the first argument's lifetime.
  TestBench(const sc_core::sc_module_name& name, const Wiring& terminals);

  /// From an `SC_THREAD`, this waits until the step ends. From outside the simulation, as in `sc_main`, it
  /// calls `sc_start` for that long. It throws what a module threw.
  const Outcome& step(const Stimulus& stimulus) override;
  /// That of the latest step.
  const Outcome& outcome() const { return outcome_; }

 private:
  void start() override;
  void on_edge() override;
  void on_hold();
  void offer();
  bool set_is_complete();
  bool fixating() const { return stimulus_.fixate_on == outcome_.set.size() + 1; }

  Clock& clock_;
  HostControl& host_;
  Output<Token> cs_;
  Output<Token> us_;
  std::optional<Input<Token>> out_;
  std::optional<Input<Token>> answer_;
  std::optional<Input<Answer>> sets_;
  Stimulus stimulus_;
  Outcome outcome_;
  sc_core::sc_event held_;
  bool runs_kernel_ = false;  ///< This step called `sc_start`.
  bool started_ = false;
  bool step_ended_ = false;
  bool set_ended_ = false;
};

}  // namespace tapline
