#include "sim/emulator/serial_line.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <pty.h>
#include <unistd.h>

#include <array>
#include <utility>
#include <vector>

#include "sim/io/system_call.hpp"
#include "sim/text/messages.hpp"

namespace tapline::emulator {

SerialLine::SerialLine(std::uint64_t bit_cycles, LineFaults faults)
    : bit_cycles_(bit_cycles),
      faults_(faults),
      to_board_{Random{faults.seed, 0}, "to the board"},
      to_host_{Random{faults.seed, 1}, "to the host"} {
  termios raw{};
  ::cfmakeraw(&raw);
  check_call(
      ::openpty(&ours_, &hosts_, nullptr, &raw, nullptr) == 0 && ::fcntl(ours_, F_SETFL, O_NONBLOCK) == 0,
      "cannot open a pseudo-terminal");
}

SerialLine::~SerialLine() {
  ::close(ours_);
  ::close(hosts_);
}

std::string SerialLine::port() const { return ::ptsname(ours_); }

void SerialLine::exchange(bool wait) {
  if (!to_host_.queue.empty()) {
    const std::vector<std::uint8_t> bytes(to_host_.queue.begin(), to_host_.queue.end());
    to_host_.queue.clear();
    // As on a real port, what no host reads is lost in the end.
    check_call(::write(ours_, bytes.data(), bytes.size()) >= 0 || errno == EAGAIN,
               "cannot write to the pseudo-terminal");
  }
  std::array<std::uint8_t, 4096> bytes{};
  pollfd input{ours_, POLLIN, 0};
  if (to_board_.queue.size() >= bytes.size() || ::poll(&input, 1, wait ? -1 : 0) <= 0) return;
  const ssize_t count = ::read(ours_, bytes.data(), bytes.size());
  for (ssize_t at = 0; at < count; ++at) enqueue(to_board_, bytes[at]);
}

void SerialLine::enqueue(Wire& wire, std::uint8_t byte) const {
  const auto happens = [&](std::uint64_t one_in) { return one_in > 0 && wire.faults.below(one_in) == 0; };
  if (happens(faults_.drop)) {
    tell::note(fmt::format("dropped a byte {}", wire.name));
    return;
  }
  if (happens(faults_.damage)) {
    tell::note(fmt::format("damaged a byte {}", wire.name));
    byte ^= static_cast<std::uint8_t>(1U << wire.faults.below(8));
  }
  wire.queue.push_back(byte);
}

bool SerialLine::tick(bool tx) {
  ++quiet_cycles_;
  receive(tx);
  return send();
}

bool SerialLine::send() {
  Wire& wire = to_board_;
  if (wire.bits_left == 0) {
    if (wire.queue.empty()) return true;
    wire.bits = (0x100U | wire.queue.front()) << 1U;
    wire.queue.pop_front();
    wire.bits_left = 10;
    wire.cycles_left = bit_cycles_;
  }
  quiet_cycles_ = 0;
  host_spoke_last_ = true;
  const bool level = (wire.bits & 1U) != 0;
  if (--wire.cycles_left == 0) {
    wire.bits >>= 1U;
    --wire.bits_left;
    wire.cycles_left = bit_cycles_;
  }
  return level;
}

void SerialLine::receive(bool tx) {
  Wire& wire = to_host_;
  const bool falls = std::exchange(last_tx_, tx) && !tx;
  if (wire.bits_left == 0 && falls) {
    wire.bits_left = 8;
    wire.cycles_left = bit_cycles_ * 3 / 2;  // To the middle of the first bit of data.
  } else if (wire.bits_left > 0 && --wire.cycles_left == 0) {
    wire.bits = wire.bits >> 1U | (tx ? 0x80U : 0U);
    wire.cycles_left = bit_cycles_;
    quiet_cycles_ = 0;
    host_spoke_last_ = false;
    if (--wire.bits_left == 0) enqueue(wire, static_cast<std::uint8_t>(wire.bits));
  }
}

}  // namespace tapline::emulator
