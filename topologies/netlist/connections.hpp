#pragma once

#include "topologies/netlist/draft.hpp"

namespace tapline {

/// Reads one topology's `connections`, and refuses an input that has no driver or two.
void add_wires(Draft& draft, Scope& scope);
/// Follows the wires through the ports of blocks, to make the nets and links.
void make_nets(Draft& draft);
/// Refuses answers that lack the places or field which their comparator needs. Parameters must be complete.
void check_needs(const Draft& draft);

}  // namespace tapline
