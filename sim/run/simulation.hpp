#pragma once

#include <memory>
#include <vector>

#include "sim/run/kernel.hpp"
#include "sim/run/simulate.hpp"
#include "sim/run/stepper.hpp"

namespace tapline {

class Detecting;

/// An experiment's system, built in a kernel of its own, with the experiment's saved memory loaded.
class Simulation final : public Stepper, public FrameHolder {
 public:
  /// The experiment and the observers must outlive it. `on_pause` is as for `Kernel::Turn`.
  Simulation(const Experiment& experiment, const RunOptions& options, const std::function<void()>& on_pause);
  ~Simulation() override;

  /// Each call below needs a turn of this kernel.
  Kernel& kernel() { return kernel_; }

  const Outcome& step(const Stimulus& stimulus) override;
  void list_frames(HeldFrames& held) const override;
  Steps steps_taken() const { return steps_; }
  /// Whether an exception has left a step unfinished. The system can then only be destroyed.
  bool is_broken() const { return in_step_; }

  /// Adds each module's cost, statistics and warnings to a result that has its cycle counts.
  void add_modules(Result& result) const;
  std::vector<std::string> warnings() const;
  /// These three are as for `System`.
  Forecasts forecasts() const;
  std::vector<LabelScore> scores();
  const Detecting* detector() const;
  std::string why_declined() const;
  /// What each module has learned, in the netlist's order.
  std::vector<State> states() const;

 private:
  struct Parts;

  void warn_if_nothing_was_freed(Result& result) const;
  ModuleResult result_of(std::size_t module, Cycles cycles, const Capacity& upstream) const;

  const Experiment& experiment_;
  Kernel kernel_;
  std::unique_ptr<Parts> parts_;
  Steps steps_;
  bool in_step_ = false;
};

}  // namespace tapline
