#pragma once

#include <string>

#include "sim/sweep/results/sweep_results.hpp"

namespace tapline::sweeps {

/// For the terminal: the failures, the designs that are ruled out, the fronts and the cheapest design.
std::string sweep_digest(const Plan& plan, const SweepResults& results);
/// The same for a search: the failures, the best design of each topology, and how to export the cheapest.
std::string search_digest(const Plan& plan, const SweepResults& results);

/// `Placed and routed: 990 logic cells, ...`, of one of `SweepResults::routes`.
std::string routed_text(const SweepResults& results, std::size_t point);

}  // namespace tapline::sweeps
