#pragma once

#include <optional>
#include <systemc>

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
  /// From edge 0 to the clock's latest.
  Activity activity() const;

 protected:
  explicit Module(const Wiring& wiring);

  /// Edge 0.
  virtual void start() = 0;
  /// Any later edge, unless work is under way.
  virtual void on_edge() = 0;

  Phase phase() const { return phase_; }
  void enter(Phase phase);
  /// Sleeps for `cycles`, at least one. No port may be waiting meanwhile.
  void work(Phase phase, Cycles cycles);
  /// Shows in waveforms from the next change of phase.
  void set_winner(std::optional<std::uint32_t> winner) { winner_ = winner; }

 private:
  void run();

  Clock& clock_;
  Sleeper& sleeper_;
  std::size_t number_;
  bool started_ = false;
  Phase phase_ = Phase::idle;
  Cycles phase_start_;
  Cycles work_end_;
  std::optional<std::uint32_t> winner_;
  Activity activity_;
};

}  // namespace tapline
