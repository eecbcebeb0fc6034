#pragma once

#include <string>

#include "sim/experiment/experiment.hpp"
#include "sim/memory/memory.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// As `load_experiment`, for a run that goes on from a saved memory. `config` and `inputs` come from
/// `load_config`. Throws InputError.
Experiment load_with_memory(Node config, Inputs inputs, const Registry& registry,
                            const std::string& memory_path);

// The steps of `load_with_memory`, for a caller with a workload of its own. They throw InputError.
Memory read_memory(const std::string& path, Inputs& inputs, FrameStores& stores);
/// Moves the sequences out of a memory. `file` names it in messages.
Past take_past(Memory& memory, const std::string& file);
/// Checks that the memory fits the design, and makes the experiment start from it.
void attach_memory(Experiment& experiment, Memory memory, Past past);

/// The bytes of a memory file with all that the experiment has learned, its past included.
void write_memory(const Experiment& experiment, std::vector<State> states, const ByteSink& sink);
/// Saves a run that had `RunOptions::keep_memory`. The file appears whole or not at all.
void save_memory(const std::string& path, const Experiment& experiment, const Result& result);

}  // namespace tapline
