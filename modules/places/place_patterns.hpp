#pragma once

#include <vector>

#include "modules/frames/frame_index.hpp"
#include "modules/networks/running_mean.hpp"
#include "modules/networks/search_engines.hpp"
#include "modules/places/place_vote.hpp"

namespace tapline {

/// The pattern at every place: a RAM of the distinct patterns, and for each place a number in it. With it a
/// tracker can name a place that no network offers, after a gap or a frame that matches nothing.
class PlacePatterns {
 public:
  PlacePatterns(const Setup& setup, const PlaceVote& vote);

  /// Adds the next place, and returns the cycles. `no_frame` is the end marker.
  Cycles learn(FrameId frame);
  FrameId at(Place place) const { return numbers_[place] == end ? no_frame : index_[numbers_[place]]; }

  std::size_t places() const { return numbers_.size(); }
  std::size_t patterns() const { return means_.size(); }
  Bits number_bits() const { return address_bits(patterns() + 1); }
  Cost cost() const;

  void save(State& state) const;
  void load(const State& state);

 private:
  static constexpr Slot end = 0xffffffffU;

  Likeness agreement_;
  Precision precision_;
  FramePort ram_;
  SearchEngines search_;
  std::uint64_t engines_;

  std::vector<RunningMean> means_;
  FrameIndex index_;  ///< The rounded means, slot for slot.
  std::vector<Slot> numbers_;
  Cost work_;
};

}  // namespace tapline
