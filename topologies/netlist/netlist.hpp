#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "modules/core/error.hpp"
#include "modules/core/frame.hpp"
#include "modules/core/kind.hpp"

namespace tapline {

struct Node;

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
  Shape shape;                  ///< Empty if it carries no frames.
  /// The most steps of delay on a path from `cs` or `us` to here that takes no feedback connection.
  Steps delay;
  std::optional<std::size_t> dictionary{};  ///< If it carries codes: the module that gives them.
  bool scored = false;                      ///< As its driver's port is.

  bool has_frames() const { return shape.pixels() > 0; }
  /// Of one sample, in a system whose pixels have `pixel_bits`.
  Bits sample_bits(Bits pixel_bits) const {
    return shape.sample_bits > 8 ? Bits{shape.sample_bits} : pixel_bits;
  }
};

struct Instance {
  /// In an array, the group's name and the position from 1: `net_2`. In a block, its path: `core.net_2`.
  std::string name;
  std::string group;  ///< The key under `modules`, with the same path: `core.net`.
  const Kind* kind = nullptr;
  Parameters parameters;
  Location where;
  /// The nets of each port; several for a port array.
  std::map<std::string, std::vector<std::size_t>> ports;
  std::set<std::string> defaulted{};  ///< The parameters that neither the topology nor a setting gave.
};

/// A topology used as a module of another. Nets pass straight through its ports, so it survives only in
/// names.
struct Block {
  std::string name;  ///< With its path, as for a module.
  std::string group;
  std::string topology;                        ///< A shipped or local name, a file's stem, or `inline`.
  std::shared_ptr<const Node> file;            ///< The topology, if it was read from a user's file.
  std::map<std::string, std::size_t> ports{};  ///< The net at each port that is connected.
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

  Steps longest_delay;             ///< The largest `delay` of any net.
  std::size_t delays_in_line = 0;  ///< The most delay modules in series on any such path.

  std::vector<std::string> warnings{};
  std::vector<Block> blocks{};  ///< Each before those inside it.
  /// The modules, each after its drivers, ignoring feedback. One with two halves comes twice.
  std::vector<std::size_t> order{};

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
/// The block that holds a module or block: `core` for `core.net_1`. Empty at the top level.
std::string_view block_of(std::string_view name);
/// Its name within that block: `net_1` for `core.net_1`.
std::string_view local_name(std::string_view name);
/// The nets at all of a module's inputs, or at all its outputs.
std::vector<std::size_t> nets_of(const Instance& module, Direction direction);
/// The modules that drive a module's inputs.
std::vector<std::size_t> drivers_of(const Netlist& netlist, const Instance& module);
/// The module that drives the terminal `answer`, if one does.
std::optional<std::size_t> answering_module(const Netlist& netlist);

/// Whether the net is `us`, or a dictionary's code for it.
bool carries_us(const Netlist& netlist, std::size_t net);
/// Whether any of the module's ports carries codes.
bool is_on_codes(const Netlist& netlist, const Instance& module);

/// Null if the kind has no such port.
const PortSpec* find_port(const Kind& kind, std::string_view name);
/// Whether it gives answers.
bool is_network(const Kind& kind);
/// Whether it takes answers, or votes by a rule of its own.
bool is_comparator(const Kind& kind);
/// The system's terminals, as the modules inside see them: `cs` drives, and `out` takes.
const Kind& terminal_ports();

}  // namespace tapline
