#pragma once

#include "topologies/config/inputs.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline {

/// A topology as written, before its parameters are applied.
struct Topology {
  std::string name;
  Node text;
};

/// `choice` is the value of a config's `topology`: a shipped name, a path, or the topology itself.
Topology find_topology(const Node& choice, Inputs& inputs);

/// Applies `settings` (null, or a map as under a config's `set`), expands the arrays and checks the whole
/// graph. Throws InputError.
Netlist build_netlist(const Topology& topology, const Node& settings, const Registry& registry, Shape cs,
                      Shape us);

}  // namespace tapline
