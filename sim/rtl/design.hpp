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

/// One of the wires that make up a channel.
struct Signal {
  std::string name;
  Bits width{1};
  bool from_driver = true;

  /// `wire [2:0] `, ready for a name.
  std::string type() const;
};

/// A netlist with the sizes that a run gave it.
struct Design {
  const Netlist& netlist;
  const Result& run;
  Bits pixel_bits;

  /// Of a whole frame on the net, or of a code.
  Bits frame_bits(const Net& net) const;
  /// Of a word, if the net moves its frames as words.
  std::optional<Bits> word_bits(const Net& net) const;
  std::vector<Signal> signals_of(const Net& net) const;
};

/// The extra wires with which a network sends the places of its answer, one at a time.
std::vector<Signal> place_signals();
/// Whether a net has those wires. It does only if the modules at both ends have them.
bool has_place_wires(const Netlist& netlist, const Net& net);

}  // namespace tapline::rtl
