#pragma once

#include <string>

#include "sim/experiment/experiment.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// As `load_experiment`, for a run that goes on from a saved memory. Throws InputError.
Experiment load_with_memory(const std::string& config_path, const std::vector<Setting>& settings,
                            const Registry& registry, const std::string& memory_path);

/// Saves what a run with `RunOptions::keep_memory` has learned, its past included. The file appears whole or
/// not at all.
void save_memory(const std::string& path, const Experiment& experiment, const Result& result);

}  // namespace tapline
