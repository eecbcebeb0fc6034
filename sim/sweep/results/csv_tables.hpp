#pragma once

#include <string>

#include "sim/sweep/results/findings.hpp"

namespace tapline::sweeps {

/// One row a point.
std::string results_csv(const Plan& plan, const Findings& findings);
/// One row for each design under each condition.
std::string means_csv(const Plan& plan, const Findings& findings);

}  // namespace tapline::sweeps
