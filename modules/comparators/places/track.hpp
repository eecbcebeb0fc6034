#pragma once

#include <span>
#include <vector>

#include "modules/comparators/places/candidate_set.hpp"
#include "modules/core/behaviour.hpp"
#include "modules/core/kind.hpp"

namespace tapline {

/// Follows a cue through the learned places, by the rule in docs/exact-recall.md. The *candidates* are the
/// places where the cue may now be. Cycles are those of tapline_track.v.
class Track {
 public:
  /// `pattern_of` is needed only for `follow`.
  explicit Track(const Parameters& parameters, PatternNumbers pattern_of = {});
  Track(const Track&) = delete;
  Track& operator=(const Track&) = delete;

  /// A kind that uses a track has these, and `confidence`.
  static std::vector<ParameterSpec> parameters();

  /// A step in any mode but recall, which forgets the cue. Returns whether it added a place.
  bool observe(Mode mode);
  /// The kinds of frame in a cue. An `unknown` one matches nothing that was learned.
  enum class Frame : std::uint8_t { gap, unknown, known };
  /// A step of recall. `offers` has the places that the frame fits. These three calls return their cycles.
  Cycles follow(Frame frame, Offers& offers);
  /// For a module that finds the candidates itself.
  Cycles start_at(std::span<const Place> places);
  Cycles move_on();

  const CandidateSet& candidates() const { return candidates_; }
  /// Each of the latest frames is a voter, and each that fitted gives a vote.
  struct Support {
    std::uint32_t votes;
    std::uint32_t voters;
  };
  /// Over the whole `window` if that meets the confidence, and otherwise, if it `recovers`, over the last
  /// three frames.
  Support support() const;
  const PlaceMap& map() const { return map_; }
  std::size_t places() const { return map_.size(); }
  std::uint64_t lanes() const { return lanes_; }
  /// A row of the RAM holds `lanes` places. `rows` counts those in use.
  std::uint64_t rows() const { return ceil_div(places(), lanes_); }
  std::uint64_t built_places() const { return std::max<std::uint64_t>(capacity_, places()); }
  std::uint64_t built_rows() const { return ceil_div(built_places(), lanes_); }
  std::uint64_t rows_swept() const { return rows_swept_; }

  /// A place holds the number of one of `patterns`, or else none or the end marker.
  Hardware hardware(std::uint64_t patterns) const;
  static Bits pattern_bits(std::uint64_t patterns) { return address_bits(patterns + 2); }
  static std::vector<StatisticSpec> statistic_specs();
  Statistics statistics() const;
  std::uint64_t refusals() const { return refused_; }
  std::vector<std::string> warnings() const;
  void save(State& state) const { map_.save(state); }
  void load(const State& state, std::size_t places);
  Preload preload(const State& state, std::span<const std::uint64_t> numbers, std::uint64_t patterns) const;

 private:
  /// The rows that a pass over the candidates covers.
  std::uint64_t near_rows() const;
  Cycles pass_over(std::uint64_t rows);

  Fraction confidence_;
  std::uint64_t lanes_;
  std::uint32_t window_;
  bool recovers_;
  std::uint64_t capacity_;  ///< 0: no limit.
  PlaceMap map_;
  CandidateSet candidates_;
  std::uint64_t history_ = 0;  ///< A bit for each voter, set if it fitted.
  std::uint32_t voters_ = 0;
  std::uint64_t rows_swept_ = 0;
  std::uint64_t surprises_ = 0;
  std::uint64_t refused_ = 0;
};

}  // namespace tapline
