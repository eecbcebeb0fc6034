#include "sim/emulator/microphone.hpp"

#include <utility>

namespace tapline::emulator {

Microphone::Microphone(std::string file, std::uint64_t clock_hz, std::uint32_t gain)
    : path_(std::move(file)),
      sleep_cycles_(clock_hz / sound::sample_rate / 16),  // Four periods of the bit clock.
      gain_(gain),
      file_(std::in_place, path_, std::nullopt),
      length_(file_->seconds()) {}

bool Microphone::tick(bool sck, bool ws) {
  if (std::exchange(sck_, sck) == sck) {
    ++still_cycles_;
    return data_;
  }
  if (!is_running() && samples_ > 0) {
    file_.emplace(path_, std::nullopt);
    hop_ = {};
    samples_ = 0;
    ws_ = false;
  }
  still_cycles_ = 0;
  if (!sck) {
    data_ = word_ >> 31U != 0;
    word_ <<= 1U;
  } else if (std::exchange(ws_, ws) && !ws) {
    word_ = static_cast<std::uint32_t>(next_sample() * (0x10000 / std::int64_t{gain_}));
  }
  return data_;
}

std::int16_t Microphone::next_sample() {
  if (samples_++ % sound::hop_samples == 0) hop_ = file_->next();
  if (hop_.empty()) return 0;
  const auto sample = static_cast<std::int16_t>(hop_[0] | hop_[1] << 8U);
  hop_ = hop_.subspan(2);
  return sample;
}

}  // namespace tapline::emulator
