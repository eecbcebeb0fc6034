#pragma once

#include "topologies/config/inputs.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline {

/// A topology as written, before its parameters are applied.
struct Topology {
  std::string name;
  Node text;
};

/// `choice` is the value of a config's `topology`: a shipped name, a path, or the topology itself. For a
/// misspelt name, `other_names` are suggested along with the shipped ones.
Topology find_topology(const Node& choice, Inputs& inputs, const std::vector<std::string>& other_names = {});
bool is_shipped_topology(std::string_view name);

/// Applies `settings` (null, or a map as under a config's `set`), expands the arrays and blocks, and checks
/// the whole graph. Blocks' files are read through `inputs`, if given. Throws InputError.
Netlist build_netlist(const Topology& topology, const Node& settings, const Registry& registry, Shape cs,
                      Shape us, Inputs* inputs = nullptr);

}  // namespace tapline
