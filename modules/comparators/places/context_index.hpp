#pragma once

#include <functional>
#include <span>
#include <vector>

#include "modules/comparators/places/offers.hpp"
#include "modules/comparators/places/place_map.hpp"

namespace tapline {

/// Numbers what each place would answer: places with equal numbers name the same pattern.
using PatternNumbers = std::function<std::uint32_t(Place)>;

/// The places, sorted by their *context*: a place's own key, then that of the place before it, and so on
/// back. As in an FM-index, the places that fit a whole cue then lie in one range, however many they are, and
/// a binary search gives the range for one more frame. It is the host's shortcut, and no part of the
/// hardware.
class ContextIndex {
 public:
  /// Positions in the sorted order. A range never separates places whose contexts are equal.
  struct Range {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    std::uint32_t size() const { return end - begin; }
  };

  /// Covers every place of `map`, and assigns the keys of `offers`.
  ContextIndex(const PlaceMap& map, Offers& offers, const PatternNumbers& pattern_of);

  std::size_t size() const { return order_.size(); }
  std::span<const Place> places(Range range) const {
    return std::span{order_}.subspan(range.begin, range.size());
  }
  Range with_key(Offers::Key key) const { return {key_starts_[key], key_starts_[key + 1]}; }
  /// The places with this key that directly follow a place of `range`.
  Range after(Range range, Offers::Key key) const;
  /// The first position with the same context as this place.
  std::uint32_t position_of(Place place) const { return positions_[place]; }

  Place lowest(Range range) const { return lowest_.least(range); }
  Place highest(Range range) const { return ~highest_.least(range); }

  /// Visits once each key of the places that follow those of `range`.
  template <typename Visit>
  void for_each_next_key(Range range, Visit visit) const {
    next_key_repeats_.for_each_first(range, [&](std::uint32_t position) {
      if (next_keys_[position] != no_successor) visit(next_keys_[position]);
      return true;
    });
  }

  /// Visits one place for each pair of an association and a pattern, for as long as `visit` returns true.
  template <typename Visit>
  bool for_each_answer(Range range, Visit visit) const {
    return answer_repeats_.for_each_first(range,
                                          [&](std::uint32_t position) { return visit(order_[position]); });
  }

 private:
  static constexpr Offers::Key no_successor = 0xffffffffU;

  /// A binary tree over an array, in which each node holds the least value below it.
  class MinimumTree {
   public:
    MinimumTree() = default;
    explicit MinimumTree(std::span<const std::uint32_t> values);

    std::uint32_t least(Range range) const;

    /// If each value is 1 + the position of the last item equal to its own, or 0 if there is none, this
    /// visits the first of each kind of item in the range. Returns false as soon as `visit` does.
    template <typename Visit>
    bool for_each_first(Range range, Visit visit) const {
      for (std::size_t at = range.begin; at < range.end; at = next_at_most(at + 1, range.begin)) {
        if (!visit(static_cast<std::uint32_t>(at))) return false;
      }
      return true;
    }

   private:
    std::size_t next_at_most(std::size_t from, std::uint32_t bound) const;

    std::size_t leaves_ = 0;
    std::vector<std::uint32_t> nodes_;
  };

  void sort(const PlaceMap& map, const std::vector<Offers::Key>& keys);
  std::size_t refine(const std::vector<std::uint32_t>& values);

  std::vector<Place> order_;
  std::vector<std::uint32_t> positions_;
  std::vector<std::uint32_t> key_starts_;
  /// For each position: 1 + the `position_of` the place before, or 0. It rises within a key.
  std::vector<std::uint32_t> predecessors_;
  std::vector<Offers::Key> next_keys_;
  MinimumTree lowest_;
  MinimumTree highest_;  ///< Of the complements.
  MinimumTree next_key_repeats_;
  MinimumTree answer_repeats_;
};

}  // namespace tapline
