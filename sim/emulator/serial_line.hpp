#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "modules/core/random.hpp"

namespace tapline::emulator {

/// Each way, one byte in so many is lost, or has a bit flipped. 0 is never.
struct LineFaults {
  std::uint64_t drop = 0;
  std::uint64_t damage = 0;
  std::uint64_t seed = 1;
};

/// A pseudo-terminal at one end, and a UART's two wires at the other.
class SerialLine {
 public:
  SerialLine(std::uint64_t bit_cycles, LineFaults faults);
  SerialLine(const SerialLine&) = delete;
  SerialLine& operator=(const SerialLine&) = delete;
  ~SerialLine();

  /// What a host opens.
  std::string port() const;
  /// Passes on the board's bytes, and fetches the host's. With `wait`, it sleeps until there are some.
  void exchange(bool wait);

  /// One cycle. Takes the board's TX, and returns its RX.
  bool tick(bool tx);
  /// The cycles since either wire carried a byte.
  std::uint64_t quiet_cycles() const { return quiet_cycles_; }
  bool host_spoke_last() const { return host_spoke_last_; }

 private:
  /// A byte between its start and stop bits.
  struct Wire {
    Random faults;
    const char* name;
    std::deque<std::uint8_t> queue{};
    unsigned bits = 0;
    unsigned bits_left = 0;
    std::uint64_t cycles_left = 0;  ///< Of this bit.
  };

  void enqueue(Wire& wire, std::uint8_t byte) const;
  bool send();
  void receive(bool tx);

  std::uint64_t bit_cycles_;
  LineFaults faults_;
  int ours_ = -1;
  int hosts_ = -1;  ///< Kept open, so that hosts may come and go.
  Wire to_board_;
  Wire to_host_;
  bool last_tx_ = false;
  std::uint64_t quiet_cycles_ = 0;
  bool host_spoke_last_ = false;
};

}  // namespace tapline::emulator
