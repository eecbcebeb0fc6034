#pragma once

#include <string>
#include <string_view>

#include "sim/patterns/array.hpp"

namespace tapline {

/// How far below its peak a spectrogram reaches.
constexpr double mel_decibels = 60;

/// Each of these throws InputError.
MelOptions mel_options(const Node& options, const MelOptions& defaults = {});
/// A frame for every 20 ms of a sound file, in decibels from `-mel_decibels` to 0 at the file's peak.
DecodedArray mel_spectrogram(std::string_view file, const MelOptions& options, const Location& where);
/// Every picture of a video, in grey and at this size.
DecodedArray video_frames(const std::string& path, Shape size);

}  // namespace tapline
