#pragma once

#include "sim/io/signals.hpp"
#include "sim/sweep/results/sweep_results.hpp"
#include "sim/sweep/search/space.hpp"

namespace tapline::sweeps {

struct SearchOptions {
  std::size_t jobs = 1;
  bool routes = false;  ///< The winner must pass place and route.
};

struct SearchResult {
  SweepResults results;
  std::size_t simulations = 0;
  std::size_t whole_simulations = 0;  ///< The others ran only a few cues, to find a design's size and rate.
};

/// Looks for the design of least area that meets the plan's goal, which must have an accuracy. Gives the plan
/// an axis for each key and a point for each design that it tries. Stops early on a signal.
SearchResult search(SearchSpace& space, Plan& plan, const SearchOptions& options, StopSignals& stop);

}  // namespace tapline::sweeps
