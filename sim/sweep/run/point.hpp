#pragma once

#include <functional>

#include "sim/experiment/experiment.hpp"
#include "sim/sweep/plan/plan.hpp"
#include "sim/sweep/store/outcome.hpp"

/// Each of these uses up SystemC, so it needs a process of its own.
namespace tapline::sweeps {

using Measurer = std::function<Outcome(const Experiment&)>;

/// Enters the plan's folder, loads what the point's `tapline run` command would, and measures it.
Outcome measure_point(const Plan& plan, const Point& point, const Registry& registry,
                      const Measurer& measure);

Outcome simulated(const Experiment& experiment);
/// Exports the design to a scratch folder, and places and routes it. The outcome has only its logic cells,
/// RAM blocks, highest clock and fit.
Outcome routed(const Experiment& experiment, const std::string& scratch);

}  // namespace tapline::sweeps
