#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "modules/core/error.hpp"

namespace tapline {

class Sound;

/// Throws an InputError that gives a decoder's `complaint`, and the remedy.
[[noreturn]] void refuse_as_damaged(const Location& where, std::string_view complaint);
/// Adds the first sound track of a file in any format that FFmpeg knows. Throws an InputError if there is
/// none, or if FFmpeg finds damage.
void decode_with_ffmpeg(std::string_view file, Sound& sound);
/// Reads through a video without decoding it. Throws an InputError if it has no pictures, or is damaged.
std::uint64_t count_pictures(const std::string& path);
bool is_named_as_video(const std::string& path);

/// Whether a file in a format for video has a sound track and no pictures. Throws an InputError if its header
/// is unreadable.
bool holds_only_sound(const std::string& path);

}  // namespace tapline
