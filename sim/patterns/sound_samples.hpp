#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "modules/core/error.hpp"

namespace tapline {

/// Each throws an InputError if what it gets is absurd.
void check_sample_rate(int rate, const Location& where);
void check_samples(std::span<const float> samples, const Location& where);

/// A sound in mono, to which a decoder adds piece after piece.
class Sound {
 public:
  Sound(double most_seconds, Location where) : most_seconds_(most_seconds), where_(std::move(where)) {}

  /// Throws an InputError if this many samples at this rate would be past a limit.
  void check_room(int rate, std::uint64_t count) const;
  /// Adds the sum of the channels, whose samples take turns. Throws InputError.
  void add(int rate, std::size_t channels, std::span<const float> interleaved);

  int rate() const { return rate_; }
  std::size_t channels() const { return std::max<std::size_t>(moments_.size(), 1); }
  double seconds() const { return static_cast<double>(samples_.size()) / std::max(rate_, 1); }
  std::vector<float>& samples() { return samples_; }
  const Location& where() const { return where_; }

 private:
  /// Of one channel, so far.
  struct Moments {
    double variance = 0;
    double covariance = 0;  ///< With the first channel.
  };

  double most_seconds_;
  Location where_;
  int rate_ = 0;
  std::vector<float> samples_;
  std::vector<Moments> moments_;
};

/// A file in memory, for a decoder to read.
struct FileInMemory {
  std::string_view bytes;
  std::int64_t position = 0;

  static FileInMemory& of(void* self) { return *static_cast<FileInMemory*>(self); }

  std::int64_t seek(std::int64_t offset, int whence) {
    constexpr std::int64_t far = std::int64_t{1} << 60;  // A damaged header may give any offset.
    const std::int64_t from = whence == SEEK_END ? std::ssize(bytes) : position;
    position = std::clamp((whence == SEEK_SET ? 0 : from) + std::clamp(offset, -far, far), {}, far);
    return position;
  }

  std::int64_t read(void* target, std::int64_t count) {
    if (position >= std::ssize(bytes)) return 0;
    const auto copied = static_cast<std::int64_t>(bytes.copy(static_cast<char*>(target), count, position));
    position += copied;
    return copied;
  }
};

/// Fills `sound` with all of a file, for this `MelOptions::version`. Throws an InputError if it is no sound,
/// or is damaged.
void decode_sound(std::string_view file, std::uint8_t version, Sound& sound);

/// From the first 10 ms to the last that are within 40 dB of the loudest.
std::span<float> without_silence(std::span<float> samples, int rate);
/// Also without the clicks and the steady noise that come before and after the sound itself.
std::span<float> without_background(std::span<float> samples, int rate);

}  // namespace tapline
