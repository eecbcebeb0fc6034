#pragma once

#include "sim/run/simulation.hpp"

namespace tapline {

/// Takes a system through the experiment's script, and fills in the result except for its modules.
Result play_script(const Experiment& experiment, Simulation& simulation, ScriptPart part);

}  // namespace tapline
