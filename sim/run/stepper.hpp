#pragma once

#include <optional>

#include "modules/core/signals.hpp"
#include "modules/core/units.hpp"

namespace tapline {

/// What a system is given in one step.
struct Stimulus {
  std::size_t script_entry = 0;
  Token cs;
  Token us;
  std::optional<std::uint64_t> fixate_on{};  ///< The association, from 1, at which to stop reading `sets`.
  bool serves_recall = false;                ///< A step of recall, or a clear before a cue.
  bool ignores_outputs = false;              ///< Only the cycles of the outcome will be read.
};

/// What reached the terminals in one step. A terminal that is not connected gives a blank.
struct Outcome {
  Token out;
  Token answer;
  Sequence set;  ///< As offered; `no_frame` is the end marker.
  Cycles cycles;
  Content why_no_set = Content::blank;  ///< What the network answered if `set` is empty.
};

/// The cycles taken by the steps of one mode.
struct StepTimes {
  Steps steps;
  Cycles total;
  Cycles worst;
};

struct CycleCounts {
  Cycles cycles;
  StepTimes learning;
  StepTimes recalling;
  StepTimes overhead;  ///< Clearing, priming and settling. The three totals add up to `cycles`.
};

/// A system that can be taken through one step at a time.
class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  /// The outcome is valid until the next step.
  virtual const Outcome& step(const Stimulus& stimulus) = 0;
};

}  // namespace tapline
