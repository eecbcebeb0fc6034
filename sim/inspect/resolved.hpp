#pragma once

#include "sim/experiment/experiment.hpp"

namespace tapline {

/// A config that runs as the experiment does from any folder: its topology is inline, every module parameter
/// is spelt out, and its paths are absolute.
Node resolved_config(const Experiment& experiment);

}  // namespace tapline
