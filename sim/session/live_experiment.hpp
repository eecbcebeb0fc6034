#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/experiment/experiment.hpp"

// Experiments without a script, for a system that gets its frames while it runs. `config` has the keys of a
// config that describe the design: `topology`, `set`, `seed`, `target` and so on. The registry must outlive
// the result. Each function throws InputError.
namespace tapline {

/// Finds the mistakes in the settings before the frames are known, and returns the warnings.
std::vector<std::string> check_design(const Node& config, const Registry& registry);

/// Without `us`, the US has the shape and the patterns of the CS.
Experiment experiment_for(Node config, const Registry& registry, Shape cs, std::optional<Shape> us = {});
/// The US is a label.
Experiment labelled_experiment_for(Node config, const Registry& registry, Shape cs);

/// Starts from a saved memory, and takes the shapes of its frames.
Experiment experiment_from_memory(Node config, const Registry& registry, const std::string& memory_path);
/// The same for the bytes of such a file. `name` stands for it in messages.
Experiment experiment_from_memory(Node config, const Registry& registry, std::string_view bytes,
                                  const std::string& name);

}  // namespace tapline
