#pragma once

#include <vector>

#include "modules/comparators/places/place_vote.hpp"
#include "modules/parts/pattern_table.hpp"
#include "modules/parts/search_engines.hpp"

namespace tapline {

/// The pattern at every place: a RAM of the distinct patterns, and for each place a number in it. With it a
/// tracker can name a place that no network offers, after a gap or a frame that matches nothing.
class PlacePatterns {
 public:
  PlacePatterns(const Setup& setup, const PlaceVote& vote);

  /// Adds the next place, and returns the cycles. `no_frame` is the end marker.
  Cycles learn(FrameId frame);
  FrameId at(Place place) const { return numbers_[place] == end ? no_frame : table_[numbers_[place]]; }

  std::size_t places() const { return numbers_.size(); }
  std::size_t patterns() const { return table_.size(); }
  Bits number_bits() const { return address_bits(patterns() + 1); }
  Cost cost() const;

  void save(State& state) const;
  void load(const State& state);

 private:
  static constexpr Slot end = 0xffffffffU;

  Likeness agreement_;
  FramePort ram_;
  SearchEngines engines_;

  PatternTable table_;
  std::vector<Slot> numbers_;
  Cost work_;
};

}  // namespace tapline
