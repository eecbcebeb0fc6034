#pragma once

#include "sim/rtl/design.hpp"

namespace tapline::rtl {

/// The terminal whose tokens the stream sends as replies: `answer`, or else `out`, or else `sets`.
TerminalNet replying_terminal(const Netlist& netlist);

/// The Verilog of `tapline_stream`: `tapline_top` behind AXI4-Stream, with words of `word` bits by default.
std::string stream_level(const Design& design, Bits word);

/// The most cycles that the stream adds to a step of recall, when neither side waits.
Cycles stream_overhead(const Design& design, Bits word, bool frame_in, bool frame_out);

}  // namespace tapline::rtl
