#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "modules/core/kind.hpp"
#include "sim/io/signals.hpp"
#include "sim/sweep/plan/plan.hpp"

namespace tapline::sweeps {

/// The cores that this process may use.
std::size_t usable_cores();

/// Runs each point in a process of its own, `jobs` at a time, and keeps its outcome in a journal of the
/// store. Stops early on a signal. No process outlives the call, or this process.
void run_points(const Plan& plan, const std::vector<Point>& points, std::size_t jobs,
                const std::string& store, const Registry& registry, StopSignals& stop);

}  // namespace tapline::sweeps
