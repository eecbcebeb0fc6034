#pragma once

#include <string>
#include <vector>

#include "sim/run/result.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline::rtl {

/// Throws InputError for the first kind, setting or connection that has no Verilog.
void check_exportable(const Netlist& netlist);
/// The same for any feature that a module turned out to need during a run.
void check_exportable(const Netlist& netlist, const Result& run);

/// `wire [2:0] `, ready for a name.
std::string wire_type(const ChannelWire& wire);

/// A netlist with the sizes that a run gave it.
struct Design {
  const Netlist& netlist;
  const Result& run;
  Bits pixel_bits;

  /// Of a whole frame on the net, or of a code.
  Bits frame_bits(const Net& net) const;
  /// Of a word, if the net moves its frames as words.
  std::optional<Bits> word_bits(const Net& net) const;
  /// The same at one of its sinks. If the two differ, a buffer stands between them.
  std::optional<Bits> word_bits(const Net& net, const Endpoint& sink) const;
  std::vector<ChannelWire> signals_of(const Net& net) const;
  /// Behind the buffer of a sink that has one.
  std::vector<ChannelWire> signals_of(const Net& net, const Endpoint& sink) const;
};

/// Whether it is one of the two wires that a scored net adds.
bool is_of_score(const ChannelWire& wire);
/// A net has its driver's `Verilog::extra_wires` only if its sink has them too.
bool has_extra_wires(const Netlist& netlist, const Net& net);

}  // namespace tapline::rtl
