#pragma once

#include "topologies/netlist/draft.hpp"
#include "topologies/netlist/settings.hpp"

namespace tapline {

/// Adds the modules under a topology's `modules`, with arrays expanded. Their parameters hold only what the
/// user gave.
void add_modules(Draft& draft, const Node& modules, const Settings& settings, const Variables& variables,
                 const Registry& registry);

}  // namespace tapline
