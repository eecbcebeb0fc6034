#pragma once

#include <map>

#include "modules/comparators/aligner/take_matcher.hpp"

namespace tapline {

/// The host's copy of the streams that a spotter has learned, background included. It serves only to fit.
class SpottedStreams {
 public:
  explicit SpottedStreams(const LearnedPlaces& places) : places_(places) {}

  std::size_t steps() const { return pixels_.size() / places_.store.pixels(); }
  /// The next frame begins a new stream.
  void restart() { restarts_ = true; }
  void add(Pixels frame, LabelNumber label);
  /// The occurrence of the last frame is stored as the take that begins at this place.
  void mark_take(Place first) { takes_[occurrences_.size() - 1] = first; }

  /// The mean distance of the streams' frames from the stored ones, from a sample. It is at least 2.
  std::uint64_t mean_distance(const AlignerSettings& settings) const;
  /// Fills in the steps and the occurrences. Each take is left out while its own frames pass.
  Rehearsal rehearse(const AlignerSettings& settings) const;

 private:
  Pixels frame_at(std::size_t step) const {
    return Pixels{pixels_}.subspan(step * places_.store.pixels(), places_.store.pixels());
  }

  const LearnedPlaces& places_;
  std::vector<std::uint8_t> pixels_;
  std::vector<bool> begins_stream_;
  bool restarts_ = true;
  std::vector<Occurrence> occurrences_;
  std::map<std::size_t, Place> takes_;  ///< By the number of their occurrence.
};

}  // namespace tapline
