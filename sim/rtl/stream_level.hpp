#pragma once

#include "sim/rtl/design.hpp"

namespace tapline::rtl {

/// The terminal whose tokens the stream sends as replies: `answer`, or else `out`, or else `sets`.
TerminalNet replying_terminal(const Netlist& netlist);

/// The Verilog of `tapline_stream`: `tapline_top` behind AXI4-Stream, with words of `word` bits by default.
/// After power-up, it resets itself for `start` cycles.
std::string stream_level(const Design& design, Bits word, Cycles start);

/// The most cycles that the stream spends on each part of a command, when neither side waits.
struct StreamCycles {
  static constexpr Cycles header{1};  ///< Of a command or a reply.
  static constexpr Cycles start{1};   ///< From the command's last word to the step.
  static constexpr Cycles turn{3};    ///< From a reply's last word to the next command.
  // For a frame.
  Cycles cs;
  Cycles us;
  Cycles reply;
};

StreamCycles stream_cycles(const Design& design, Bits word);

/// The most cycles that the stream adds to a step of recall, when neither side waits.
Cycles stream_overhead(const Design& design, Bits word, bool frame_in, bool frame_out);

}  // namespace tapline::rtl
