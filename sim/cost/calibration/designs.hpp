#pragma once

#include <string>
#include <vector>

#include "topologies/config/node.hpp"

namespace tapline {

/// The configs of calibration_designs.yaml. Its groups take turns, so the first few configs cover them all.
/// The data that they read is written to `folder`.
std::vector<Node> calibration_designs(const std::string& folder);

}  // namespace tapline
