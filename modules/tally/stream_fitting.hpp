#pragma once

#include <cstdint>
#include <vector>

#include "modules/core/detection.hpp"
#include "modules/tally/fitting.hpp"
#include "modules/tally/vote_window.hpp"

namespace tapline::tally {

constexpr std::size_t most_parts = 16;
constexpr std::size_t longest_window = 4096;
/// No window's votes add up to more, so a score with its bias always fits in 32 bits.
constexpr std::int64_t most_window_votes = 1 << 28;
constexpr std::int64_t most_window_bias = 2 * most_window_votes;

/// Fills in `steps` and `parts` where they are 0, to suit the examples.
Window fitted_window(std::span<const Example> examples, std::size_t steps, std::size_t parts);

struct FittedStream {
  FittedTally tally;  ///< Its votes have a column for each part of each class.
  /// Each step's score under votes and neurons that were fitted without that stretch of the stream.
  std::vector<Scored> rehearsed;
};

/// The recordings are taken as one stream. docs/tally.md describes the method. It is the same on every CPU.
FittedStream fit_stream(const FitRequest& request, Window window);

}  // namespace tapline::tally
