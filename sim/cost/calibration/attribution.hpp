#pragma once

#include <string>
#include <vector>

#include "sim/targets/target.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline {

/// Divides the cells of a synthesis among the modules. The stream interface's share
/// comes last. A register belongs to the module that declares it, and a gate to the nearest register that it
/// feeds.
std::vector<Size> sizes_by_module(const std::string& folder, const Target& target, const Netlist& netlist);

/// The mean area of its flip-flops, for standard cells.
double flip_flop_um2(const std::string& folder);

}  // namespace tapline
