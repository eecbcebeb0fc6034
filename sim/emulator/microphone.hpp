#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/patterns/sound_stream.hpp"

namespace tapline::emulator {

/// An I2S microphone on the left channel. Each time that its clock starts, it hears a file, and then silence.
class Microphone {
 public:
  /// The board will multiply by `gain`, so that its design gets the file's own samples.
  Microphone(std::string file, std::uint64_t clock_hz, std::uint32_t gain);

  /// One cycle of the board's clock. Returns the data line.
  bool tick(bool sck, bool ws);

  double seconds() const { return static_cast<double>(samples_) / sound::sample_rate; }
  /// Whether it runs, and the design may still have something to say about the file.
  bool is_playing() const { return is_running() && seconds() < length_ + 1; }

 private:
  bool is_running() const { return still_cycles_ < sleep_cycles_; }
  std::int16_t next_sample();

  std::string path_;
  std::uint64_t sleep_cycles_;  ///< Without an edge, after which it has stopped.
  std::uint32_t gain_;
  std::optional<SoundFileFrames> file_;
  double length_;  ///< In seconds.
  Pixels hop_;     ///< What is left of it.
  std::uint64_t samples_ = 0;
  std::uint64_t still_cycles_ = 0;
  bool sck_ = false;
  bool ws_ = false;
  bool data_ = false;
  std::uint32_t word_ = 0;  ///< The bits that are yet to be sent, from the top.
};

}  // namespace tapline::emulator
