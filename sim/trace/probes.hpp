#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "topologies/netlist/netlist.hpp"

namespace tapline {

/// What a wire of a waveform says.
enum class Field : std::uint8_t {
  // Of a channel.
  valid,
  ready,
  fixate,
  last,
  mode,
  content,
  frame,
  name,
  match,
  votes,
  voters,
  // Of a module.
  state,
  winner,
  // Of the whole system.
  clk,
  entry,
  step,
};

constexpr std::size_t field_count = static_cast<std::size_t>(Field::step) + 1;

/// The scope that holds all others.
constexpr std::string_view top_scope = "tapline";

/// One name for a wire. A channel's wires have a name at its driver and another at each sink.
struct Probe {
  std::string path;  ///< Below the top scope: `net_1.out.valid`.
  Field field = Field::clk;
  std::size_t owner = 0;  ///< The number of the channel or module.
  std::uint64_t bits = 1;
  bool shown = false;  ///< Whether the viewer opens with it.
};

/// The probes that match any glob, or all of them if there is none. A glob may also match a scope or the name
/// of an array. Throws InputError if one matches nothing.
std::vector<Probe> choose_probes(const Netlist& netlist, Bits pixel_bits,
                                 const std::vector<std::string>& globs);

}  // namespace tapline
