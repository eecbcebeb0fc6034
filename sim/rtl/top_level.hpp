#pragma once

#include <string>
#include <vector>

#include "sim/rtl/blocks.hpp"

namespace tapline::rtl {

/// The Verilog of `tapline_top`: a port for each wire of a terminal, a channel for each net, and the blocks.
std::string top_level(const Netlist& netlist, const std::vector<Block>& blocks, Bits pixel_bits);

}  // namespace tapline::rtl
