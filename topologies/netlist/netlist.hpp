#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "modules/core/error.hpp"
#include "modules/core/frame.hpp"
#include "modules/core/kind.hpp"

namespace tapline {

/// A port of a module, or a terminal of the system.
struct Endpoint {
  std::optional<std::size_t> module;  ///< None: a terminal.
  std::string port;
};

/// One channel: a driver and its sinks. Every output of a module has one, even if nothing reads it.
struct Net {
  std::string name;  ///< The driver's: `gate.out`, `net_2.out` or `cs`.
  ChannelType type = ChannelType::token;
  Endpoint driver;
  std::vector<Endpoint> sinks;  ///< An `answer` channel has at most one.
  Shape shape;
  /// The most steps of delay on a path from `cs` or `us` to here that takes no feedback connection.
  Steps delay;
};

struct Instance {
  std::string name;   ///< In an array, the group's name and the position from 1: `net_2`.
  std::string group;  ///< The key under `modules`.
  const Kind* kind = nullptr;
  Parameters parameters;
  Location where;
  /// The nets of each port; several for a port array.
  std::map<std::string, std::vector<std::size_t>> ports;
};

/// A checked design, as plain data. Its registry must outlive it.
struct Netlist {
  std::string name;  ///< A shipped name, a file's stem, or `inline`.
  Location where;
  std::vector<Instance> modules;
  std::vector<Net> nets;

  // The nets at the terminals. At least one of the three outputs is connected.
  std::size_t cs = 0;                 ///< Input: the outside frame.
  std::size_t us = 0;                 ///< Input: the frame to learn, and the step's mode.
  std::optional<std::size_t> out;     ///< Tokens: the system's output.
  std::optional<std::size_t> answer;  ///< Tokens: the comparator's answer, even during a cue.
  std::optional<std::size_t> sets;    ///< Answers: a network's association set.

  Steps longest_delay;             ///< The most of any net.
  std::size_t delays_in_line = 0;  ///< The most delaying modules on any of those paths.

  std::vector<std::string> warnings{};

  /// `net_2.cs`, or a terminal's name.
  std::string name_of(const Endpoint& end) const {
    return end.module ? modules[*end.module].name + "." + end.port : end.port;
  }
};

struct TerminalNet {
  std::string name;
  std::size_t net = 0;
  bool is_input = false;  ///< Of the system.
};

/// `cs`, `us`, and the outputs that are connected.
std::vector<TerminalNet> terminals_of(const Netlist& netlist);
/// The modules of each key under `modules`, in order.
std::vector<std::span<const Instance>> groups_of(const Netlist& netlist);
/// Of all its inputs, or all its outputs.
std::vector<std::size_t> nets_of(const Instance& module, Direction direction);
/// The modules that drive a module's inputs.
std::vector<std::size_t> drivers_of(const Netlist& netlist, const Instance& module);

/// Null if the kind has no such port.
const PortSpec* find_port(const Kind& kind, std::string_view name);
/// Whether it gives answers.
bool is_network(const Kind& kind);
/// Whether it takes answers.
bool is_comparator(const Kind& kind);
/// The system's terminals, as the modules inside see them: `cs` drives, and `out` takes.
const Kind& terminal_ports();

}  // namespace tapline
