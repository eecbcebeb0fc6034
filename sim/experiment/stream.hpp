#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/experiment/script.hpp"
#include "sim/patterns/events.hpp"

namespace tapline {

/// A stretch of one recording.
struct StreamPart {
  Excerpt source;
  std::vector<Event> events{};  ///< Counted from the start of the recording.
};

struct StreamExample {
  Excerpt source;
  std::string label;
};

/// What an entry learns or listens to. It holds no frames: a `StreamReader` makes them as they are needed.
struct Stream {
  std::vector<StreamPart> parts{};  ///< One after another.
  /// These are spliced into the parts that are `background`, which then come last.
  std::vector<StreamExample> examples{};

  /// Those of the parts and the examples, each counted once.
  std::uint64_t frames() const;
  /// Whether all its events are known, so that detections can be scored.
  bool is_marked() const;
  /// Each once, in the order in which they first occur.
  std::vector<std::string> labels() const;
  /// The names of its data, and its range.
  std::string name() const;
};

/// Adds what `{data: NAME, ...}`, or a list of those, chooses. `label` is the entry's, or null. Throws
/// InputError.
void add_to_stream(Stream& stream, const Node& sequence, const Node* label, Data& data);
/// The frames of a recording, counted from its start, that `range`, `seconds` or `events` chooses. An end
/// that would cut an event moves inwards. Throws InputError.
Range stream_range(const Node& sequence, const DataSet& set, Range range);
/// Removes and returns the last `share` of each part's events, of each background and of each label's
/// examples.
Stream split_off(Stream& stream, double share);

}  // namespace tapline
