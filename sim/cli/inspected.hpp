#pragma once

#include "sim/cli/command.hpp"
#include "sim/experiment/experiment.hpp"

namespace tapline {

/// The experiment that `CONFIG` and `--set` name. `CONFIG` may be a topology, which gets an empty script.
/// Prints the netlist's warnings.
Experiment inspected_experiment(const Arguments& arguments, const Registry& registry);

}  // namespace tapline
