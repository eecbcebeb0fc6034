#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/rtl/design.hpp"

namespace tapline::rtl {

/// Texts by their paths in the folder of an export.
using Files = std::map<std::string, std::string>;

/// `.port(value)`
std::string connection(std::string_view port, std::string_view value);
std::string connection(std::string_view port, std::uint64_t value);

/// An instance, with `clk` and `rst` connected beside `ports`.
std::string instantiation(std::string_view module, const std::vector<std::string>& parameters,
                          std::string_view name, std::vector<std::string> ports);

/// `m_core.m_net_1` for `core.net_1`. The prefix keeps a user's name from clashing with a keyword or a wire.
std::string instance_path(std::string_view module);
/// How the flattened names of a module's parts begin: its own, and those of the buffers before its inputs.
std::array<std::string, 2> part_prefixes(std::string_view module);

/// The netlist as Verilog: `tapline_top`, and a module for each topology nested in it.
struct Hierarchy {
  Files files;
  /// For each net, the hierarchical prefix of its wires at the driver: `m_core.c_gate_`.
  std::vector<std::string> wires;
};

Hierarchy hierarchy_of(const Design& design);

/// The prefix of the names of a module's preload files.
std::string preload_prefix(const Instance& module);

}  // namespace tapline::rtl
