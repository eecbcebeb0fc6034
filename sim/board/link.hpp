#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "modules/core/units.hpp"
#include "sim/board/board.hpp"
#include "sim/experiment/experiment.hpp"

namespace tapline {

/// What a design asks of its board.
struct Traffic {
  std::uint64_t command_bytes = 0;  ///< Of the longest command.
  std::uint64_t reply_bytes = 0;    ///< Of all the replies to one command, at most.
  bool listens = false;             ///< It takes hops of sound, and gives events.
  std::uint64_t labels = 0;
  std::optional<Cycles> step{};  ///< The longest step of recall, unless that may grow.
  std::uint64_t show_bytes = 0;  ///< Of a command with only a CS.
  double steps_per_second = 0;   ///< Of its stream, or else 0.
};

/// What is known before the design has run: no labels, no step, and one reply to a command.
Traffic traffic_of(const Experiment& experiment);

/// The serial link between one design and its host. docs/boards.md has the protocol.
struct SerialLink {
  std::string identity;  ///< 16 hexadecimal digits, in the order that they are sent.
  std::uint64_t baud = 0;
  std::uint64_t request_bytes = 0;  ///< The most that a packet's payload may hold.
  std::uint64_t reply_bytes = 0;
  bool has_microphone = false;
  std::uint64_t queue_samples = 0;  ///< The microphone's samples that can wait.

  /// About what it adds to the design.
  Size size() const;
};

/// The identity follows from the two texts. Throws InputError if the clock is too slow for the microphone.
SerialLink plan_link(const Board& board, const Traffic& traffic, const std::string& verilog,
                     const std::string& learned);

/// The pins that `tapline_board` uses.
std::vector<Board::Pin> pins_in_use(const Board& board, bool has_microphone);
/// The Verilog of `tapline_board`: `tapline_stream` with a power-on reset, the link, LEDs and any microphone.
std::string board_level(const Board& board, const SerialLink& link, const Traffic& traffic);
/// The text of board.json, which tells a host how to reach the design.
std::string link_file(const Board& board, const SerialLink& link);

}  // namespace tapline
