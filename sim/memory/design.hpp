#pragma once

#include <string>
#include <vector>

#include "sim/memory/memory.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline {

std::vector<ModuleDesign> describe_modules(const Netlist& netlist);
/// Unless the config sets Dystal's `scaled`, it keeps the value that the memory was saved with.
void keep_saved_scaling(const Memory& memory, Netlist& netlist);
/// The first reason why the memory would mean something else in this design, or an empty text.
std::string design_mismatch(const Memory& memory, const Netlist& netlist);

}  // namespace tapline
