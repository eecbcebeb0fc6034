#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "sim/run/result.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline::rtl {

/// One instance of a module of the Verilog library (sim/rtl/assets/).
struct Block {
  const Instance* instance = nullptr;  ///< Its kind names the library module.
  std::vector<std::pair<std::string, std::uint64_t>> parameters;
  std::vector<std::string> parts;  ///< The library modules that it is made of.
  /// What the simulator counts as stored, and how much of that is in a register and not a RAM.
  Bits stored{};
  Bits in_register{};
};

/// Throws InputError for the first kind or setting that has no Verilog.
void check_exportable(const Netlist& netlist);

/// A block for each module. `run` gives the capacities that the config leaves open.
std::vector<Block> blocks_of(const Netlist& netlist, Bits pixel_bits, const Result& run);

}  // namespace tapline::rtl
