#pragma once

#include <string>
#include <vector>

#include "sim/experiment/experiment.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// `8 modules, frames of 11x11 at 1 bit per pixel, seed 1`.
std::string design_summary(const Experiment& experiment);
/// `unseen data`.
std::string_view data_words(Seen seen);
/// One sentence for each module that fitted settings to what it learned.
std::vector<std::string> fitting_notes(const Netlist& netlist, const Result& result);
/// One sentence for each source of patterns whose values had to be scaled.
std::vector<std::string> scaling_notes(const Workload& workload);

}  // namespace tapline
