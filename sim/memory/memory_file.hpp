#pragma once

#include <string>

#include "sim/experiment/experiment.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// Fills `experiment.past` from a saved memory, and takes in its frames and names. Call it before anything
/// copies the script, whose random codes it may replace by the saved ones. Throws InputError.
void load_memory(const std::string& path, Experiment& experiment);

/// Saves what a run with `RunOptions::keep_memory` has learned, its past included. The file appears whole or
/// not at all.
void save_memory(const std::string& path, const Experiment& experiment, const Result& result);

}  // namespace tapline
