#pragma once

#include <string>

#include "sim/sweep/results/findings.hpp"

namespace tapline::sweeps {

std::string results_json(const Plan& plan, const Findings& findings);

}  // namespace tapline::sweeps
