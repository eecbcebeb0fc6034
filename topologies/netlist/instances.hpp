#pragma once

#include "topologies/config/inputs.hpp"
#include "topologies/netlist/draft.hpp"

namespace tapline {

/// Adds the modules and wires of the draft's one scope, with arrays and blocks expanded. The modules'
/// parameters hold only what the user gave.
void expand_design(Draft& draft, const Registry& registry, Inputs& inputs);

}  // namespace tapline
