#pragma once

#include <optional>

#include "modules/kernel/module.hpp"
#include "sim/run/stepper.hpp"

namespace tapline {

/// Drives a system's terminals. Each step runs the SystemC kernel until the step ends, so call it from
/// `sc_main`.
class TestBench final : public Module, public Stepper {
 public:
  /// SystemC takes the name from the first argument's lifetime.
  TestBench(const sc_core::sc_module_name& name, const Wiring& terminals);

  const Outcome& step(const Stimulus& stimulus) override;

 private:
  void start() override;
  void on_edge() override;
  void offer();
  bool set_is_complete();
  bool fixating() const { return stimulus_.fixate_on == outcome_.set.size() + 1; }

  Clock& clock_;
  Output<Token> cs_;
  Output<Token> us_;
  std::optional<Input<Token>> out_;
  std::optional<Input<Token>> answer_;
  std::optional<Input<Answer>> sets_;
  Stimulus stimulus_;
  Outcome outcome_;
  bool running_ = false;
  bool step_ended_ = false;
  bool set_ended_ = false;
};

}  // namespace tapline
