#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/analysis/budget.hpp"

namespace tapline {

/// Chooses few items, so that each of some sets has one of them. Items are numbered from 1.
class HittingSet {
 public:
  using Items = std::vector<std::uint32_t>;

  HittingSet(std::uint32_t items, Budget& budget) : hits_(items + 1), budget_(budget) {}

  /// None of the sets may be empty.
  void require(std::vector<Items> sets);
  /// A choice of fewer than `size` items, in rising order. None means that there is none, unless the budget
  /// is exhausted.
  std::optional<Items> smaller_than(std::size_t size);

 private:
  using Word = std::uint64_t;

  Word missed(std::size_t word) const;
  bool hits_all() const;
  void choose_greedily();
  void drop_spare_items();
  const Items* hardest_missed_set(std::size_t& word);
  bool complete(std::size_t spare, std::size_t word);

  std::vector<Items> sets_;              ///< From the smallest, as those leave least choice.
  std::vector<std::vector<Word>> hits_;  ///< For each item, a bit for each set. Row 0 has every set.
  Items chosen_;
  std::vector<std::uint8_t> banned_;
  Budget& budget_;
};

}  // namespace tapline
