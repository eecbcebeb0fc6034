#include <algorithm>
#include <bit>
#include <iterator>
#include <numeric>

#include "modules/core/heartbeat.hpp"
#include "sim/analysis/rivals.hpp"

namespace tapline {
namespace {

/// Chooses few items so that each required set contains, or is *hit* by, one of them. Items are numbered
/// from 1.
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

  std::vector<Items> sets_;              ///< Smallest first, as those leave the least choice.
  std::vector<std::vector<Word>> hits_;  ///< For each item, a bit for each set. Row 0 has every set.
  Items chosen_;
  std::vector<std::uint8_t> banned_;
  Budget& budget_;
};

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

/// Of the first few sets that are missed, the one with the fewest items left. Moves `word` past the words
/// whose sets are all hit.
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

/// Tries to hit all sets with at most `spare` more items. An item that fails is banned from later branches.
bool HittingSet::complete(std::size_t spare, std::size_t word) {
  if (spare == 0) return hits_all();
  heartbeat();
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

Delays delays_up_to(Distance longest) {
  Delays delays(longest);
  std::iota(delays.begin(), delays.end(), 1);
  return delays;
}

/// The *remedy* for a rival is the set of delays that rule it out, and a choice must hit every remedy. There
/// are too many to list. So the search hits those that it knows, finds the rivals that this choice still
/// allows, adds their remedies, and repeats.
class DelaySearch {
 public:
  DelaySearch(const Corpus& corpus, Distance longest, Budget& budget)
      : corpus_(corpus),
        longest_(longest),
        budget_(budget),
        sieve_(corpus, budget),
        known_(longest, budget) {}

  /// Replaces `best` by ever smaller sets that suffice. Returns whether the last is proven smallest.
  bool improve(Delays& best) {
    known_.require({delays_up_to(longest_)});
    while (!budget_.exhausted()) {
      const std::optional<Delays> candidate = known_.smaller_than(best.size());
      if (!candidate) return !budget_.exhausted();
      std::vector<Delays> unmet = remedies_for_rivals_of(*candidate);
      if (unmet.empty()) {
        best = *candidate;
      } else {
        known_.require(std::move(unmet));
      }
    }
    return false;
  }

 private:
  /// The remedies for a sample of the rivals that these delays allow. Empty only if there are no rivals.
  std::vector<Delays> remedies_for_rivals_of(const Delays& delays) {
    constexpr std::size_t enough = 512;
    const std::uint64_t allowance = 4 * (1'000'000 + corpus_.size());
    std::vector<Delays> remedies;
    for (std::size_t batch = 0; batch < sieve_.batches() && remedies.empty(); ++batch) {
      sieve_.start(batch, delays.front());
      sieve_.sift(std::span{delays}.subspan(1));
      const std::uint64_t stop = budget_.spent() + allowance;
      const auto contests = sieve_.contests();
      // Neighbours in the list share a CS, and so tend to share remedies.
      const std::size_t stride = contests.size() / enough + 1;
      for (std::size_t at = 0; at < contests.size() && budget_.spent() < stop; at += stride) {
        const std::uint64_t commonest = contests[at].rivals & -contests[at].rivals;
        sieve_.for_each_successor(
            commonest, [&](Symbol rival) { remedies.push_back(remedy(contests[at].step, rival)); });
      }
    }
    return remedies;
  }

  /// The delays whose network does not offer the rival. One longer than the step's context serves too, since
  /// a cue that reaches it cannot end at that step.
  Delays remedy(Spot step, Symbol rival) {
    const std::span<const Spot> lessons = corpus_.steps_with_successor(rival);
    Delays delays;
    for (Distance delay = 1; delay <= longest_; ++delay) {
      const Symbol cs = corpus_.before(step, delay);
      const auto teaches = [&](Spot lesson) { return corpus_.before(lesson, delay) == cs; };
      const auto found = cs == no_symbol ? lessons.end() : std::ranges::find_if(lessons, teaches);
      if (found == lessons.end()) delays.push_back(delay);
      budget_.spend_reads(found - lessons.begin() + 8);
    }
    return delays;
  }

  const Corpus& corpus_;
  Distance longest_;
  Budget& budget_;
  RivalSieve sieve_;
  HittingSet known_;
};

}  // namespace

DelayChoice choose_delays(const Corpus& corpus, Distance needed, Distance longest, Budget budget) {
  // A delay longer than every context would cover no step, and so would suffice trivially.
  Distance reach = needed;
  for (const Corpus::Strand& strand : corpus.strands()) {
    const bool open = corpus.successor(strand.first + strand.spots - 1) == no_symbol;
    reach = std::max(reach, strand.cyclic ? endless : strand.spots - (open ? 2 : 1));
  }
  DelayChoice choice{delays_up_to(needed)};
  choice.proven_smallest = DelaySearch(corpus, std::min(longest, reach), budget).improve(choice.delays);
  choice.steps = corpus.steps_with_context(choice.delays.back());
  return choice;
}

}  // namespace tapline
