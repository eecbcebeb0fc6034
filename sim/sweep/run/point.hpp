#pragma once

#include "modules/core/kind.hpp"
#include "sim/sweep/plan/plan.hpp"
#include "sim/sweep/store/outcome.hpp"

namespace tapline::sweeps {

/// Does what the point's `tapline run` command does. It changes the working folder and uses up SystemC, so it
/// needs a process of its own.
Outcome simulate_point(const Plan& plan, const Point& point, const Registry& registry);

}  // namespace tapline::sweeps
