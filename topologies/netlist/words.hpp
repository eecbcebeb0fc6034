#pragma once

#include <cstdint>
#include <optional>

#include "modules/core/hardware.hpp"
#include "topologies/netlist/netlist.hpp"

/// How frames cross a net in Verilog: whole, or word by word. A module that works on words sends those of an
/// output before its token, and reads those of an input by their index, after its token.
namespace tapline {

/// The pixels in a word at one end of a net, or none if that end moves whole frames.
std::optional<std::uint64_t> word_pixels_at(const Netlist& netlist, const Net& net, const Endpoint& end);
/// Whether a tapline_word_buffer stands before this sink. It takes no cycles.
bool needs_buffer(const Netlist& netlist, const Net& net, const Endpoint& sink);
/// False for the US of a module that leaves learning to the host. Synthesis drops what would hold its frames.
bool reads_frames(const Netlist& netlist, const Net& net, const Endpoint& sink);
/// The parts of the buffers before a module's inputs.
Hardware buffer_parts(const Netlist& netlist, std::size_t module, Bits pixel_bits);

}  // namespace tapline
