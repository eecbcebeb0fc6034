#pragma once

#include <string>
#include <vector>

#include "sim/memory/memory.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline {

std::vector<ModuleDesign> describe_modules(const Netlist& netlist);
/// Dystal's `scaled` was once on by default, so where the config leaves it open, a memory answers as it was
/// saved.
void keep_saved_scaling(const Memory& memory, Netlist& netlist);
/// The first reason why the memory would mean something else in this design, or an empty text.
std::string design_mismatch(const Memory& memory, const Netlist& netlist);

}  // namespace tapline
