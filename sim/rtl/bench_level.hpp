#pragma once

#include "sim/rtl/recording.hpp"
#include "sim/rtl/top_level.hpp"

namespace tapline::rtl {

/// The Verilog of `tapline_bench`: the design, a driver at its terminals and a checker on each channel.
std::string bench_level(const Design& design, const Hierarchy& hierarchy, const Recording& recording);

}  // namespace tapline::rtl
