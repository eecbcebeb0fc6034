#pragma once

#include "topologies/netlist/draft.hpp"

namespace tapline {

void order_modules(Draft& draft);
/// Gives each net its delay, and refuses a loop that has none. Parameters must be complete.
void measure_delays(Draft& draft);

}  // namespace tapline
