#pragma once

#include <cstdint>

#include "sim/analysis/budget.hpp"
#include "sim/analysis/corpus.hpp"

namespace tapline {

struct DelayChoice {
  Delays delays;
  bool proven_smallest = false;
  std::uint64_t steps = 0;  ///< Those with a context as long as the longest of the delays.
};

/// The fewest delays up to `longest` that leave `mann` no ambiguous step. Delays 1..`needed` must do so, and
/// be among them.
DelayChoice choose_delays(const Corpus& corpus, Distance needed, Distance longest, Budget budget);

}  // namespace tapline
