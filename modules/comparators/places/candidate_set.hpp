#pragma once

#include <algorithm>
#include <optional>

#include "modules/comparators/places/context_index.hpp"

namespace tapline {

/// The places where a tracker's cue may now be. At first they are simply listed. Once long lists have cost
/// about as much time as a `ContextIndex` takes to build, one is built, and most are then held as its ranges.
/// A place may be held twice.
class CandidateSet {
 public:
  CandidateSet(const PlaceMap& map, PatternNumbers pattern_of)
      : map_(map), pattern_of_(std::move(pattern_of)) {}

  bool empty() const { return now_.empty(); }
  void clear() { now_.clear(); }
  void assign(std::span<const Place> places);

  /// The lowest place that a candidate is at or moves to, and the highest that one is at.
  std::pair<Place, Place> extent() const;

  /// Moves each candidate on by one place.
  void move_on();
  /// Moves them on, and keeps those that are on offer. If none is, it changes nothing and returns false.
  bool move_on_to(Offers& offers);
  /// After `move_on_to` has failed: keeps them both where they are and one place on, and adds all on offer.
  void widen(Offers& offers);
  /// Call it after each step. It builds or renews the index when that is worth its cost.
  void review(Offers& offers);

  /// Visits the lowest candidate, and at least one for each pair of an association and a pattern, for as long
  /// as `visit` returns true.
  template <typename Visit>
  void for_each_answer(Visit visit) const {
    if (!std::ranges::all_of(now_.listed, visit)) return;
    for (const Range range : now_.ranges) {
      if (!visit(index_->lowest(range)) || !index_->for_each_answer(range, visit)) return;
    }
  }
  /// Those that are not in a range: all, unless `review` is in use.
  std::span<const Place> listed() const { return now_.listed; }

 private:
  using Range = ContextIndex::Range;

  struct PlaceSet {
    std::vector<Place> listed;
    std::vector<Range> ranges;  ///< Rising and apart. They hold only places that have a key.

    bool empty() const { return listed.empty() && ranges.empty(); }
    void clear() {
      listed.clear();
      ranges.clear();
    }
  };

  bool in_ranges(Place place) const;
  void add_next(Range range);
  void add_moved();
  void join_next_ranges();
  void regroup(Offers& offers);

  const PlaceMap& map_;
  PatternNumbers pattern_of_;
  std::optional<ContextIndex> index_;
  PlaceSet now_;
  PlaceSet next_;
  std::uint64_t step_work_ = 0;  ///< Places handled one by one in this step.
  std::uint64_t excess_ = 0;     ///< The same, beyond each step's allowance, since the last `regroup`.
};

}  // namespace tapline
