#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "modules/core/detection.hpp"
#include "modules/core/random.hpp"
#include "sim/run/driver.hpp"
#include "sim/run/simulation.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/tally/recordings.hpp"

namespace tapline::testing {

using Totals = std::vector<std::int64_t>;

/// Reads `bits` bits of a table of bytes, from its bit `first`, as two's complement.
std::int64_t field_of(const Wholes& bytes, std::size_t first, std::size_t bits);
/// One step of a network, word for word as docs/tally.md has it. `cue` ends with this step's frame.
void add_literal_votes(const State& network, const std::vector<Pixels>& cue, std::size_t vote_bits,
                       std::span<std::int64_t> totals);
/// Extremes are common, so that scores reach their limits, and so are repeats, so that neurons tie.
Sequence random_cue(FrameStore& frames, std::size_t length, Random& random);

/// A tally that has learned some waves, or a stream of strokes.
class TrainedTally {
 public:
  TrainedTally(const Waves& waves, const std::string& settings);
  TrainedTally(const Strokes& strokes, const std::string& settings);

  FrameStore& frames() const { return experiment_.workload->patterns->frames(); }
  const FrameStore& labels() const { return experiment_.workload->us_patterns->frames(); }
  std::vector<LabelScore> scores() { return simulation_.scores(); }
  const Detecting& detector() const { return *simulation_.detector(); }
  /// Those of the networks, then the comparator's, then any detector's.
  std::vector<State> states() const;

 private:
  TrainedTally(const std::string& file, const std::string& text, const std::string& options,
               const std::string& settings);

  Sandbox box_;
  Registry registry_ = shipped_kinds();
  Experiment experiment_;
  Simulation simulation_;
  Kernel::Turn turn_;

 public:
  Driver driver{experiment_.netlist, simulation_};
};

}  // namespace tapline::testing
