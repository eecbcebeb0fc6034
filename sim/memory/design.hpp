#pragma once

#include <string>
#include <vector>

#include "sim/memory/memory.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline {

std::vector<ModuleDesign> describe_modules(const Netlist& netlist);
/// Applies `ParameterSpec::kept_on_load`.
void keep_saved_switches(const Memory& memory, Netlist& netlist);
/// The first reason why the memory would mean something else in this design, or an empty text.
std::string design_mismatch(const Memory& memory, const Netlist& netlist);

}  // namespace tapline
