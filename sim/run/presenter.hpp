#pragma once

#include "sim/experiment/experiment.hpp"
#include "sim/run/noise.hpp"

namespace tapline {

/// Makes the frames that a script entry shows to the system, with the entry's noise and pace.
class Presenter {
 public:
  explicit Presenter(const Experiment& experiment);

  void begin_entry(std::size_t script_entry);

  /// One of the noisy copies from which a sequence is learned.
  StoredSequence prepare(const Learn& learn, std::uint64_t presentation);
  /// For each step of a cue, which of its frames is shown. There is at least one.
  std::vector<std::size_t> positions_shown(const Cue& cue, std::uint64_t trial = 0) const;
  /// The frames that a cue shows, with its pace, holds and noise. Each `trial` of an entry has noise of its
  /// own.
  Sequence prepare(const Cue& cue, std::uint64_t trial = 0);

  /// Depends on the seed, the entry and the arguments, never on earlier draws.
  Random random(Draw draw, std::uint64_t trial, std::uint64_t position) const;

 private:
  const Experiment& experiment_;
  NoiseMaker cs_noise_;
  NoiseMaker us_noise_;
  std::uint64_t entry_key_ = 0;
};

}  // namespace tapline
