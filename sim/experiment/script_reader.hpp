#pragma once

#include "sim/experiment/experiment.hpp"

namespace tapline {

/// Reads a config's `sequences` and `script` with the workload's patterns.
Script read_script(const Node& config, const Workload& workload, Inputs& inputs);

/// Whether any entry of the config's script gives or asks for a label.
bool uses_labels(const Node& config);

}  // namespace tapline
