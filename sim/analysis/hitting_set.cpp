#include "sim/analysis/hitting_set.hpp"

#include <algorithm>
#include <bit>
#include <iterator>

#include "modules/core/units.hpp"

namespace tapline {

void HittingSet::require(std::vector<Items> sets) {
  std::ranges::move(sets, std::back_inserter(sets_));
  std::ranges::sort(sets_, [](const Items& a, const Items& b) {
    return a.size() == b.size() ? a < b : a.size() < b.size();
  });
  for (std::vector<Word>& row : hits_) row.assign(ceil_div(sets_.size(), 64), 0);
  for (std::size_t set = 0; set < sets_.size(); ++set) {
    const Word bit = Word{1} << (set % 64);
    hits_[0][set / 64] |= bit;
    for (const std::uint32_t item : sets_[set]) hits_[item][set / 64] |= bit;
    budget_.spend(sets_[set].size() + 16);
  }
}

std::optional<HittingSet::Items> HittingSet::smaller_than(std::size_t size) {
  choose_greedily();
  drop_spare_items();
  if (chosen_.size() >= size) {
    chosen_.clear();
    banned_.assign(hits_.size(), 0);
    if (!complete(size - 1, 0)) return std::nullopt;
  }
  std::ranges::sort(chosen_);
  return chosen_;
}

HittingSet::Word HittingSet::missed(std::size_t word) const {
  Word sets = hits_[0][word];
  for (const std::uint32_t item : chosen_) sets &= ~hits_[item][word];
  budget_.spend(chosen_.size() + 1);
  return sets;
}

bool HittingSet::hits_all() const {
  for (std::size_t word = 0; word < hits_[0].size(); ++word) {
    if (missed(word) != 0) return false;
  }
  return true;
}

void HittingSet::choose_greedily() {
  chosen_.clear();
  while (!hits_all()) {
    std::vector<std::size_t> gains(hits_.size());
    for (std::size_t word = 0; word < hits_[0].size(); ++word) {
      const Word sets = missed(word);
      for (std::size_t item = 1; item < hits_.size(); ++item)
        gains[item] += std::popcount(sets & hits_[item][word]);
      budget_.spend(2 * hits_.size());
    }
    chosen_.push_back(static_cast<std::uint32_t>(std::ranges::max_element(gains) - gains.begin()));
  }
}

void HittingSet::drop_spare_items() {
  for (const std::uint32_t item : Items{chosen_}) {
    std::erase(chosen_, item);
    if (!hits_all()) chosen_.push_back(item);
  }
}

/// Of the first few sets that are missed, the one with the fewest items left. Moves `word` past full words.
const HittingSet::Items* HittingSet::hardest_missed_set(std::size_t& word) {
  constexpr std::size_t few = 8;
  const Items* hardest = nullptr;
  std::ptrdiff_t fewest = 0;
  std::size_t seen = 0;
  for (std::size_t at = word; at < hits_[0].size() && seen < few; ++at) {
    if (seen == 0) word = at;
    for (Word sets = missed(at); sets != 0 && seen < few; sets &= sets - 1, ++seen) {
      const Items& set = sets_[64 * at + std::countr_zero(sets)];
      const auto left = std::ranges::count_if(set, [this](std::uint32_t item) { return banned_[item] == 0; });
      budget_.spend(set.size());
      if (hardest && left >= fewest) continue;
      hardest = &set;
      fewest = left;
    }
  }
  return hardest;
}

/// Adds at most `spare` items. Once an item has failed, the branches after it do without it.
bool HittingSet::complete(std::size_t spare, std::size_t word) {
  if (spare == 0) return hits_all();
  const Items* set = hardest_missed_set(word);
  if (set == nullptr) return true;
  Items tried;
  for (const std::uint32_t item : *set) {
    if (banned_[item] != 0 || budget_.exhausted()) continue;
    chosen_.push_back(item);
    if (complete(spare - 1, word)) return true;
    chosen_.pop_back();
    banned_[item] = 1;
    tried.push_back(item);
  }
  for (const std::uint32_t item : tried) banned_[item] = 0;
  return false;
}

}  // namespace tapline
