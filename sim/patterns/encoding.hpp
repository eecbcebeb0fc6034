#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/patterns/scale.hpp"

namespace tapline {

class JsonWriter;

struct MelOptions {
  std::size_t bands = 24;
  double top_frequency = 4000;  ///< In hertz. It is fixed, so the sample rate does not change frames.
  bool trim = true;             ///< Drops the silence, noise and clicks at both ends.
  /// Memories up to version 2 hold frames of version 1, which trims only silence, and whose spectrum has a
  /// power of two of bins at every sample rate.
  std::uint8_t version = 2;
};

struct StreamEncoding {
  double rate = 0;             ///< Frames per second, or 0 if the data has none.
  bool takes_samples = false;  ///< A frame is a hop of sound, from which the design makes its own bands.
};

/// How recordings become frames. It is fitted to what is learned. All other data follows it, and memories and
/// exports keep it. A part that is empty is not known yet, or does not apply.
struct Encoding {
  std::size_t pixels = 0;               ///< In a frame.
  std::vector<std::string> channels{};  ///< The heading of each pixel.
  Scales scales{};
  std::optional<MelOptions> sound{};
  /// 1 or 2 if it began in a memory of that version, whose rules then fill in the empty parts. Otherwise 0.
  std::uint8_t legacy = 0;
  /// Set for a design that listens. `sound` then describes the bands of a `SoundFramer`.
  std::optional<StreamEncoding> stream{};

  /// Takes from `other` the parts that are empty here.
  void complete_from(const Encoding& other);
};

void write_scale(JsonWriter& json, const Scale& scale);
/// Adds the keys `channels`, `scales`, `sound` and, for a stream, `stream` to an open object.
void add_encoding(JsonWriter& json, const Encoding& encoding);

}  // namespace tapline
