#pragma once

#include "topologies/netlist/netlist.hpp"

namespace tapline {

/// Marks the nets that carry each dictionary's codes, and refuses codes and frames in each other's place.
void trace_codes(Netlist& netlist);

/// Whether any of its ports carries codes.
bool is_on_codes(const Netlist& netlist, const Instance& module);

}  // namespace tapline
