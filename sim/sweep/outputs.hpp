#pragma once

#include <string>

#include "sim/sweep/findings.hpp"

/// What a sweep hands back. The files hold nothing of the host or the time, so equal sweeps give equal bytes.
namespace tapline::sweeps {

/// One row a point.
std::string results_csv(const Plan& plan, const Findings& findings);
/// One row for each design under each condition.
std::string means_csv(const Plan& plan, const Findings& findings);
std::string results_json(const Plan& plan, const Findings& findings);
/// What the report's script reads: the same in far fewer bytes, with the choices for every measure of cost.
std::string report_json(const Plan& plan, const Findings& findings);
std::string sweep_report(const Plan& plan, const Findings& findings);
/// For the terminal.
std::string sweep_digest(const Plan& plan, const Findings& findings);

}  // namespace tapline::sweeps
