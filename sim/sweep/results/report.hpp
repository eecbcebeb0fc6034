#pragma once

#include <string>

#include "sim/sweep/results/findings.hpp"

namespace tapline::sweeps {

/// The text of report.html.
std::string sweep_report(const Plan& plan, const Findings& findings);

}  // namespace tapline::sweeps
