#pragma once

#include <deque>
#include <span>
#include <vector>

#include "modules/comparators/places/offers.hpp"
#include "modules/comparators/places/place_map.hpp"

namespace tapline {

/// For each place, how many of the frames since the last clear fit it. In each step every count moves on one
/// place within its sequence, and then the places on offer gain one.
///
/// The host does far less. A counter stays put while its sequence turns under it. And a count gains at most
/// one a step, so while some leader is on offer nothing else can catch up: the other counters then wait.
class FitCounts {
 public:
  explicit FitCounts(const PlaceMap& map) : map_(map) {}

  void clear();
  void step(const Offers& offers);

  std::uint32_t best() const { return best_; }
  /// Every place whose count is `best()`, unless that is 0.
  std::span<const Place> leaders() const { return leaders_; }

 private:
  struct Counter {
    std::uint32_t count = 0;
    std::uint32_t expiry = 0;  ///< The step in which it falls off the end of its sequence.
  };

  void lead_with(const Offers& offers);
  void move_leaders();
  void catch_up(const Offers& offers);
  void count(Place association, std::uint32_t step, const Offers& offers);
  void find_leaders();

  const PlaceMap& map_;
  std::uint32_t now_ = 0;  ///< Steps since the last clear.
  std::uint32_t best_ = 0;
  std::vector<Place> leaders_;

  /// A counter's index is the place where it stood in step 0, if its sequence is seen as a ring.
  std::vector<Counter> counters_;
  std::vector<Place> in_use_;
  std::uint32_t counted_ = 0;  ///< The steps that the counters reflect.
  std::deque<Place> waiting_;  ///< The associations of each later step, followed by `no_place`.
};

}  // namespace tapline
