#pragma once

#include "sim/sweep/results/findings.hpp"
#include "sim/sweep/store/folder.hpp"

namespace tapline::sweeps {

/// Writes the `result_files`, and says so on standard error. Returns the text of results.json.
std::string publish(const Plan& plan, const Findings& findings, const SweepFolder& folder);

}  // namespace tapline::sweeps
