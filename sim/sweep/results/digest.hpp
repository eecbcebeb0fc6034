#pragma once

#include <string>

#include "sim/sweep/results/findings.hpp"

namespace tapline::sweeps {

/// For the terminal: the failures, the designs that are ruled out, the fronts and the cheapest design.
std::string sweep_digest(const Plan& plan, const Findings& findings);
/// The same for a search: the failures, the best design of each topology, and how to export the cheapest.
std::string search_digest(const Plan& plan, const Findings& findings);

/// `Placed and routed: 990 logic cells, ...`, of one of `Findings::routes`.
std::string routed_text(const Findings& findings, std::size_t point);

}  // namespace tapline::sweeps
