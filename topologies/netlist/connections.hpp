#pragma once

#include "topologies/netlist/draft.hpp"
#include "topologies/netlist/variables.hpp"

namespace tapline {

/// Makes the nets and links, and refuses an input that has no driver or two.
void add_connections(Draft& draft, const Node& connections, const Variables& variables);
/// Refuses answers that lack the places or field which their comparator needs. Parameters must be complete.
void check_needs(const Draft& draft);

}  // namespace tapline
