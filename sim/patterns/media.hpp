#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/patterns/array.hpp"

namespace tapline {

/// How far below its peak a spectrogram reaches.
constexpr double mel_decibels = 60;

struct MelOptions {
  std::size_t bands = 24;
  double top_frequency = 4000;  ///< In hertz. It is fixed, so the sample rate does not change frames.
  bool trim = true;             ///< Drops the silence, noise and clicks at both ends.
  /// Memories up to version 2 hold frames of version 1, which trims only silence, and whose spectrum has a
  /// power of two of bins at every sample rate.
  std::uint8_t version = 2;
};

/// Each of these throws InputError.
MelOptions mel_options(const Node& options);
/// A frame for every 20 ms of a sound file, in decibels from `-mel_decibels` to 0 at the file's peak.
DecodedArray mel_spectrogram(std::string_view file, const MelOptions& options, const Location& where);
/// Every picture of a video, in grey and at this size.
DecodedArray video_frames(const std::string& path, Shape size);

}  // namespace tapline
