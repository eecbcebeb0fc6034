#pragma once

#include "topologies/netlist/draft.hpp"

namespace tapline {

/// Completes each module's parameters, some from those of its drivers, and refuses any that conflict.
void fill_in_defaults(Draft& draft);

}  // namespace tapline
