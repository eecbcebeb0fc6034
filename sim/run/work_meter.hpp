#pragma once

#include <vector>

#include "sim/run/result.hpp"
#include "sim/run/stepper.hpp"

namespace tapline {

class System;

/// A module's parts. For a kind that gives only totals: one RAM, an adder and a multiplier that have them.
Hardware working_parts(Hardware parts, const Cost& totals);

/// Passes steps on to a system, and finds how much of each part's work is done in recall.
class WorkMeter final : public Stepper {
 public:
  WorkMeter(Stepper& bench, const System& system, std::size_t modules);

  const Outcome& step(const Stimulus& stimulus) override;
  /// Fills in the shares of a result that has its modules. More steps may follow.
  void add_shares(Result& result) const;

 private:
  /// One module's work up to the last reading, and the part of that done in recall.
  struct Work {
    RecallShares done;
    RecallShares recalled;
  };

  void take_reading(Work& work, const Hardware& parts, Cycles busy) const;
  void take_readings();

  Stepper& bench_;
  const System& system_;
  std::vector<Work> modules_;
  bool recalling_ = false;
  std::uint64_t readings_ = 0;
  Cycles recall_cycles_;
  // Since the last reading.
  Steps recent_steps_;
  Cycles recent_cycles_;
  Cycles recent_recall_cycles_;
};

}  // namespace tapline
