#pragma once

#include "sim/run/simulate.hpp"
#include "sim/run/stepper.hpp"

namespace tapline {

/// Takes a system through the experiment's script. Fills in all of the result but the modules' part.
Result play_script(const Experiment& experiment, const RunOptions& options, Stepper& system);

}  // namespace tapline
