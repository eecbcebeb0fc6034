#pragma once

#include <string>

#include "sim/rtl/recording.hpp"

namespace tapline::rtl {

/// The Verilog of `tapline_bench`: the design, a driver at its terminals and a checker on each channel.
std::string bench_level(const Netlist& netlist, const Recording& recording, Bits pixel_bits, Cycles cycles);

}  // namespace tapline::rtl
