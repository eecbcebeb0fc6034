#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sim/targets/target.hpp"

namespace tapline {

/// An FPGA with its clock and pins, as a board file describes it. docs/boards.md explains each key.
struct Board {
  struct Pin {
    std::string port;  ///< Of `tapline_board`.
    Node name;
  };

  std::string name;
  Node file;  ///< With the keys that it takes from its base, for the places in messages.
  std::shared_ptr<const Target> target{};  ///< In the board's package.
  std::uint64_t oscillator_hz = 0;
  std::uint64_t clock_divisor = 1;
  std::uint64_t baud = 1'000'000;
  std::vector<Pin> pins{};
  std::vector<Pin> microphone_pins{};  ///< Empty if it has none.
  std::uint64_t microphone_gain = 1;   ///< A power of two.
  std::uint64_t leds = 0;
  bool leds_active_low = false;
  std::string flash = "iceprog";  ///< The command that the bitstream's path completes.

  /// The design's clock.
  double clock_hz() const { return static_cast<double>(oscillator_hz) / static_cast<double>(clock_divisor); }
  /// The cycles of a bit on the serial line.
  std::uint64_t bit_cycles() const;
  /// Whether those are enough, and close enough to the baud rate.
  bool has_usable_baud() const;
  /// The highest common rate that is usable with this clock, or else 0.
  std::uint64_t best_baud() const;
  /// `KEY=VALUE` for each key of a config that the board decides.
  std::vector<std::string> settings() const;
};

/// `choice` is a shipped name, or the path of a board file. Throws InputError.
Board find_board(const Node& choice);
std::vector<std::string> shipped_board_names();

/// A PCF file with a line for each of the pins.
std::string pin_file(const std::vector<Board::Pin>& pins);

}  // namespace tapline
