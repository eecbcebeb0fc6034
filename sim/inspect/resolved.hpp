#pragma once

#include "sim/experiment/experiment.hpp"

namespace tapline {

/// A config that runs as the experiment does from any folder, and that no change of a default can alter: its
/// topology is inline, every parameter is spelt out, and its paths are absolute.
Node resolved_config(const Experiment& experiment);

}  // namespace tapline
