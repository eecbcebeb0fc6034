#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "modules/core/signals.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/text/json.hpp"

namespace tapline {

/// One frame of a sequence.
struct Moment {
  const StoredSequence* sequence = nullptr;
  std::size_t number = 0;  ///< Of the sequence, among those that were learned or tested.
  std::size_t position = 0;

  /// Counted from the start of its recording.
  std::uint64_t frame() const { return sequence->origin.first + position; }
  /// The sequence's file, or else `sequence 3`. Both of these are printable.
  std::string name() const;
  /// `train.ts:14, frame 30`.
  std::string text() const;
  /// Adds the keys `file`, `sequence` and `frame`.
  void add_to(JsonWriter& json) const;
};

/// Finds where each place was learned, by counting the steps of a loaded memory and then those of the script.
class PlaceOrigins {
 public:
  /// The experiment must outlive it.
  explicit PlaceOrigins(const Experiment& experiment);

  /// The last frame that was shown before the place's step of learning: the one that a cue's last frame has
  /// matched. None if that cannot be known.
  std::optional<Moment> of(Place place) const;
  /// Writes that moment as an object, or null.
  void write(JsonWriter& json, Place place) const;

 private:
  struct Lesson {
    const StoredSequence* sequence = nullptr;
    std::uint64_t first = 0;  ///< The first place of its first presentation.
    std::uint64_t end = 0;
  };

  std::vector<Lesson> lessons_;
};

}  // namespace tapline
