#pragma once

#include <string>

#include "sim/sweep/results/sweep_results.hpp"
#include "sim/sweep/store/folder.hpp"

namespace tapline::sweeps {

/// Writes the `result_files`, and says so on standard error. Returns the text of results.json.
std::string publish(const Plan& plan, const SweepResults& results, const SweepFolder& folder);

/// The text of results.json.
std::string results_json(const Plan& plan, const SweepResults& results);

/// The text of report.html.
std::string sweep_report(const Plan& plan, const SweepResults& results);

}  // namespace tapline::sweeps
