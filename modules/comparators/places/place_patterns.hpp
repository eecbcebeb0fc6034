#pragma once

#include <vector>

#include "modules/comparators/voting.hpp"
#include "modules/parts/pattern_table.hpp"
#include "modules/parts/search_engines.hpp"

namespace tapline {

/// The pattern at every place: a RAM of the distinct patterns, and for each place a number in it. With it a
/// tracker can name a place that no network offers, after a gap or a frame that matches nothing.
class PlacePatterns {
 public:
  PlacePatterns(const Setup& setup, const FrameChoice& choice);

  /// Finds or stores the pattern of a learning step's US, and returns the cycles.
  Cycles learn(const Answer& us);
  Cycles fetch_latency() const { return engines_.fetch_latency(); }
  /// Gives that pattern to the next place.
  void add_place() { numbers_.push_back(latest_); }

  /// False if the US was a blank.
  bool has_pattern(Place place) const { return numbers_[place] != none; }
  /// `no_frame` for the end marker, and for a place without a pattern.
  FrameId at(Place place) const { return numbers_[place] >= none ? no_frame : table_[numbers_[place]]; }
  Slot number_at(Place place) const { return numbers_[place]; }
  std::size_t places() const { return numbers_.size(); }
  std::size_t patterns() const { return table_.size(); }

  /// Sized for `patterns`. `fetched` counts the frames that were read out.
  Hardware hardware(std::uint64_t patterns, std::uint64_t fetched) const;
  void list_frames(HeldFrames& held) const { table_.list_frames(held); }
  void save(State& state) const;
  void load(const State& state);
  void preload(Preload& preload, const State& state) const;
  /// The numbers of a saved state as the Verilog has them: `patterns` for none, and one more for the end
  /// marker.
  static Wholes numbers_in_hardware(const State& state, std::uint64_t patterns);

 private:
  static constexpr Slot none = 0xfffffffeU;
  static constexpr Slot end = 0xffffffffU;

  Likeness agreement_;
  FramePort ram_;
  SearchEngines engines_;

  PatternTable table_;
  std::vector<Slot> numbers_;
  Slot latest_ = none;
  std::uint64_t written_ = 0;
  std::uint64_t merges_ = 0;
};

}  // namespace tapline
