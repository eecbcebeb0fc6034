#pragma once

#include <optional>

#include "modules/core/signals.hpp"
#include "modules/core/units.hpp"

namespace tapline {

struct Stimulus {
  std::size_t script_entry = 0;
  Token cs;
  Token us;
  std::optional<std::uint64_t> fixate_on{};  ///< The association, from 1, at which to stop reading `sets`.
};

/// What reached the terminals in one step. One that is not connected gives a blank.
struct Outcome {
  Token out;
  Token answer;
  Sequence set;  ///< As offered; `no_frame` is the end marker.
  Cycles cycles;
};

/// A system that can be taken through one step at a time.
class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  /// The outcome holds until the next step.
  virtual const Outcome& step(const Stimulus& stimulus) = 0;
};

}  // namespace tapline
