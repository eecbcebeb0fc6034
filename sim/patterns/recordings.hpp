#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/patterns/array.hpp"
#include "sim/patterns/events.hpp"
#include "sim/patterns/row_times.hpp"

namespace tapline {

struct Recording {
  std::size_t first = 0;  ///< Its first frame, among all of its collection's.
  std::size_t size = 0;
  std::string label;   ///< Empty if it has none.
  std::string origin;  ///< For messages: its file, and the line or place in it.
};

/// One series or a collection, in the data's own units.
struct Recordings {
  Shape shape;
  DecodedArray numbers;  ///< Frame after frame, for `number_at`.
  std::vector<Recording> items;
  Encoding encoding;             ///< All but the scales.
  std::optional<Scale> implied;  ///< The scale that the file format implies.
  bool are_pictures = false;     ///< If so, all pixels share one scale. Otherwise each channel has its own.
  std::vector<std::string> warnings;
  RowTimes times{};  ///< Of each frame.
  double rate = 0;   ///< Frames per second, or 0 if that is not known.
  /// Set if it is one stream with `events`, or is `background`, which has none.
  std::optional<std::vector<Event>> events{};
  bool is_background = false;
  bool is_unread_sound = false;  ///< It has no numbers. Each item's origin is a file, to be read hop by hop.

  std::size_t frames() const { return items.empty() ? 0 : items.back().first + items.back().size; }
  bool has_labels() const { return !items.front().label.empty(); }

  /// Ends a recording, before the frame `end` or after all the numbers. Throws an InputError past a limit.
  void close(std::string label, std::string origin, std::size_t end = SIZE_MAX);
};

/// Whether one value of a config's `data` has `background: true`.
bool is_background(const Node& options);
/// `options` is one value of a config's `data`. It follows the channels and the sound's settings of
/// `learned`, and leaves sound unread if that is a stream's. These throw InputError.
Recordings read_recordings(const Node& options, Inputs& inputs, const Encoding& learned = {});
/// A label for each of `count` recordings, from an array or a text with one on each line.
std::vector<std::string> read_labels(const Node& path, std::size_t count, Inputs& inputs);

}  // namespace tapline
