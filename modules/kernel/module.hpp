#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <systemc>
#include <utility>

#include "modules/kernel/ports.hpp"

namespace tapline {

struct Activity {
  Cycles busy;
  Cycles stalled;
  Cycles idle;
};

/// A clocked module that sleeps through the edges where it has no work. It runs on edge 0, when data crosses
/// one of its channels and when its work is done, and must do nothing if it runs on any other edge.
class Module : public sc_core::sc_module {
 public:
  /// Null if the module learns nothing and costs nothing.
  virtual Behaviour* behaviour() { return nullptr; }
  virtual State save();
  virtual void load(const State& state);
  /// Drops all that it has learned, for a reset. It is called between steps, after a clear, with the setup
  /// from which the module was built. Unless it is overridden, it throws if `save` gives anything.
  virtual void forget(const Setup& setup);
  /// From edge 0 to the clock's latest edge.
  Activity activity() const;

 protected:
  explicit Module(const Wiring& wiring);

  /// Runs on edge 0.
  virtual void start() = 0;
  /// Runs on any later edge, unless `work` is under way.
  virtual void on_edge() = 0;

  Phase phase() const { return phase_; }
  void enter(Phase phase) {
    spent_[static_cast<std::size_t>(phase_)] += clock_.now() - phase_start_;
    phase_ = phase;
    phase_start_ = clock_.now();
    for (Observer* observer : clock_.observers())
      observer->module_state(clock_.now(), number_, phase, winner_);
  }
  /// Sleeps for `cycles`, at least one. No port may be waiting meanwhile.
  void work(Phase phase, Cycles cycles) {
    enter(phase);
    work_end_ = clock_.now() + std::max(cycles, Cycles{1});
    clock_.wake_at(work_end_, sleeper_);
  }
  /// The best neuron or candidate, which waveforms show from the next change of phase.
  void set_winner(std::optional<std::uint32_t> winner) { winner_ = winner; }

 private:
  friend class Clock;

  void process();
  void run() {
    if (clock_.now() < work_end_) return;
    std::exchange(started_, true) ? on_edge() : start();
  }

  Clock& clock_;
  Sleeper& sleeper_;
  std::size_t number_;
  bool started_ = false;
  Phase phase_ = Phase::idle;
  Cycles phase_start_;
  Cycles work_end_;
  std::optional<std::uint32_t> winner_;
  std::array<Cycles, static_cast<std::size_t>(Phase::comparing) + 1> spent_{};  ///< In each phase.
};

}  // namespace tapline
