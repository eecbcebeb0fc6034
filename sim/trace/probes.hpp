#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "modules/core/channel_signals.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline {

/// The signals that belong to no channel: two per module, and three for the whole system.
enum class StatusSignal : std::uint8_t { state, winner, clk, entry, step };

/// What a wire of a waveform shows: a field of a channel, or a status.
struct Reading {
  constexpr Reading(ChannelSignal field) : number(static_cast<std::size_t>(field)) {}
  constexpr Reading(StatusSignal status)
      : number(channel_signals.size() + static_cast<std::size_t>(status)) {}

  bool operator==(const Reading&) const = default;
  constexpr bool is_of_channel() const { return number < channel_signals.size(); }
  constexpr SignalSpec::Form form() const {
    return is_of_channel() ? channel_signals[number].form : SignalSpec::Form::number;
  }

  std::size_t number;
};

constexpr std::size_t reading_count = Reading{StatusSignal::step}.number + 1;

/// The scope that holds all others.
constexpr std::string_view top_scope = "tapline";

/// One name for a wire. A channel's wires have a name at its driver and another at each sink.
struct Probe {
  std::string path;  ///< Below the top scope: `net_1.out.valid`.
  Reading reading = StatusSignal::clk;
  std::size_t owner = 0;  ///< The number of the channel or module.
  std::uint64_t bits = 1;
  bool shown = false;       ///< Whether the viewer opens with it.
  bool in_outline = false;  ///< Whether a long run's waveform keeps it in every step.
};

/// The probes that match any glob, or all of them if there is none. A glob may also match a scope or the name
/// of an array. Throws InputError if one matches nothing.
std::vector<Probe> choose_probes(const Netlist& netlist, Bits pixel_bits,
                                 const std::vector<std::string>& globs);

}  // namespace tapline
