#pragma once

#include <functional>

#include "sim/experiment/experiment.hpp"
#include "sim/sweep/plan/plan.hpp"
#include "sim/sweep/store/records.hpp"

/// Each of these runs a simulation, so call it in a process of its own.
namespace tapline::sweeps {

using Measurer = std::function<PointOutcome(const Experiment&)>;

/// Enters the plan's folder, loads what the point's `tapline run` command would, and measures it.
PointOutcome measure_point(const Plan& plan, const Point& point, const Registry& registry,
                           const Measurer& measure);

PointOutcome simulated(const Experiment& experiment);
/// Exports the design to a scratch folder, and places and routes it. The outcome has only its logic cells,
/// RAM blocks, highest clock and fit.
PointOutcome routed(const Experiment& experiment, const std::string& scratch);

}  // namespace tapline::sweeps
