#pragma once

#include "sim/run/noise.hpp"
#include "sim/run/simulate.hpp"
#include "sim/run/stepper.hpp"

namespace tapline {

/// The answer that follows a frame is made in the next step, from what the delay lines then hold. A design
/// without delays answers in the frame's own step.
inline std::size_t lag_of(const Netlist& netlist) { return netlist.longest_delay > Steps{0} ? 1 : 0; }

/// Shows sequences to a system by the rules of recall, and keeps the time.
class Presenter {
 public:
  /// Adds each step's cycles to `result`.
  Presenter(const Experiment& experiment, const RunOptions& options, Stepper& system, Result& result);

  void begin_entry(std::size_t script_entry);

  void learn(const Learn& learn);
  /// Tells the networks that learning is over.
  void settle();

  /// For each step of a cue, which of its frames is shown. There is at least one.
  std::vector<std::size_t> positions_shown(const Cue& cue, std::uint64_t trial = 0) const;
  /// The frames that a cue shows, with its pace, holds and noise. Each `trial` of an entry has noise of its
  /// own.
  Sequence prepare(const Cue& cue, std::uint64_t trial = 0);
  /// Appends to `output` the frames generated after the cue.
  Stop recall(const Sequence& cue, Steps steps, Sequence& output);
  /// The comparator's answer after each frame.
  std::vector<Token> predict(const Sequence& cue);
  /// The association set offered in the cue's last step.
  Sequence list(const Sequence& cue, std::optional<std::uint64_t> first);

  /// Depends on the seed, the entry and the arguments, never on earlier draws.
  Random random(Draw draw, std::uint64_t trial, std::uint64_t position) const;

 private:
  void present(const Learn& learn, std::uint64_t presentation);
  void clear();
  const Outcome& show(FrameId frame, std::optional<std::uint64_t> fixate_on = {});
  const Outcome& step(const Token& cs, const Token& us, std::optional<std::uint64_t> fixate_on = {});

  const Experiment& experiment_;
  const RunOptions& options_;
  Stepper& system_;
  Result& result_;
  NoiseMaker cs_noise_;
  NoiseMaker us_noise_;
  std::size_t entry_ = 0;
  std::uint64_t entry_key_ = 0;
  Steps done_;
  Steps most_;
};

}  // namespace tapline
