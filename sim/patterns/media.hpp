#pragma once

#include <string_view>

#include "sim/patterns/array.hpp"

namespace tapline {

/// How far below its peak a spectrogram reaches.
constexpr double mel_decibels = 60;

/// A frame for every 20 ms of a sound file, in decibels from `-mel_decibels` to 0 at the file's peak. Throws
/// InputError.
DecodedArray mel_spectrogram(std::string_view file, const MelOptions& options, const Location& where);
}  // namespace tapline
