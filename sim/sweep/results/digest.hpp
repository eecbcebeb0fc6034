#pragma once

#include <string>

#include "sim/sweep/results/sweep_results.hpp"
#include "sim/text/columns.hpp"

namespace tapline::sweeps {

/// For the terminal. Of a sweep: the failures, the designs that are ruled out, the fronts and the cheapest
/// design. Of a search: the failures, the best design of each topology, and how to export the cheapest.
std::string digest(const Plan& plan, const SweepResults& results);

/// A table, with headings, of the best design that a search tried of each topology, and why it lost.
TextRows best_of_each_topology(const Plan& plan, const SweepResults& results);

/// `Placed and routed: 990 logic cells, ...`, of one of `SweepResults::routes`.
std::string routed_text(const SweepResults& results, std::size_t point);

}  // namespace tapline::sweeps
