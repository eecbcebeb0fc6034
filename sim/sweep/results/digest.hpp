#pragma once

#include <string>

#include "sim/sweep/results/findings.hpp"

namespace tapline::sweeps {

/// For the terminal: the failures, the fronts and the cheapest design.
std::string sweep_digest(const Plan& plan, const Findings& findings);

}  // namespace tapline::sweeps
