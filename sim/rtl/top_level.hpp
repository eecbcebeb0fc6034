#pragma once

#include "sim/rtl/design.hpp"
#include "sim/rtl/text.hpp"

namespace tapline::rtl {

/// The netlist as Verilog: `tapline_top`, and a module for each topology nested in it.
struct Hierarchy {
  Files files;
  /// For each net, how its wires' names begin where it is driven, seen from the top: `m_core.c_gate_`.
  std::vector<std::string> wires;
};

Hierarchy hierarchy_of(const Design& design);

/// How the names of a module's preloaded files begin.
std::string preload_prefix(const Instance& module);

}  // namespace tapline::rtl
