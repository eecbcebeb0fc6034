#pragma once

#include "topologies/netlist/draft.hpp"

namespace tapline {

/// Gives each net its shape, from those at the terminals.
void infer_shapes(Draft& draft, Shape cs, Shape us);

}  // namespace tapline
