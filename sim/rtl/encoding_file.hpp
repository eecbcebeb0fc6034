#pragma once

#include <string>

#include "sim/experiment/experiment.hpp"

namespace tapline {

/// An export's `encoding.json`, which tells a host how to make the design's frames and read its answers.
std::string encoding_file(const Experiment& experiment);

}  // namespace tapline
