#pragma once

#include "sim/experiment/experiment.hpp"

namespace tapline {

/// The word that begins a script entry, and all the keys that such an entry may have.
struct Verb {
  std::string name;
  std::vector<std::string> keys;
};

/// In the order of `Entry::action`'s alternatives.
const std::vector<Verb>& script_verbs();

/// Reads a config's `sequences` and `script` with the workload's patterns.
Script read_script(const Node& config, const Workload& workload, Inputs& inputs);

/// Whether any entry of the config's script gives or asks for a label.
bool uses_labels(const Node& config);

}  // namespace tapline
