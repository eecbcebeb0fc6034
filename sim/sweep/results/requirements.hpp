#pragma once

#include <string>
#include <vector>

#include "sim/sweep/plan/plan.hpp"
#include "sim/sweep/store/outcome.hpp"

namespace tapline::sweeps {

/// Why a design cannot be chosen, whatever its accuracy.
struct Miss {
  std::string_view name;  ///< The measure, or `route`.
  std::string reason;
};

/// The bounds that a point's estimates miss. A figure that is not known meets no bound.
std::vector<Miss> misses_of(const Goal& goal, const Outcome& outcome);

/// The same with what `route` measured in place of the estimates. It is a miss, too, if the design could not
/// be routed, or not at the clock that the user set.
std::vector<Miss> misses_when_routed(const Goal& goal, const Outcome& outcome, const Outcome& route);

/// A point's figures, with those that place and route measured in place of the estimates.
Measurements as_routed(const Outcome& outcome, const Outcome& route);

}  // namespace tapline::sweeps
