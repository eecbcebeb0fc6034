#pragma once

#include "sim/experiment/experiment.hpp"

namespace tapline {

/// Refuses a script that needs a terminal which the design lacks, or that is past a limit.
void check_script(const Experiment& experiment);
Steps most_script_steps(const Experiment& experiment);

}  // namespace tapline
