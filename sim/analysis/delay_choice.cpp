#include "sim/analysis/delay_choice.hpp"

#include <algorithm>
#include <numeric>

#include "sim/analysis/hitting_set.hpp"
#include "sim/analysis/rival_sieve.hpp"

namespace tapline {
namespace {

Delays delays_up_to(Distance longest) {
  Delays delays(longest);
  std::iota(delays.begin(), delays.end(), 1);
  return delays;
}

/// Every rival of every step needs one of the delays that rule it out. There are too many to list, so a
/// choice is made for those known so far, and the rivals that it lets through become known in turn.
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
  /// For some of the rivals that these delays let through, and at least one if there is any.
  std::vector<Delays> remedies_for_rivals_of(const Delays& delays) {
    constexpr std::size_t enough = 512;
    const std::uint64_t allowance = 4 * (1'000'000 + corpus_.size());
    std::vector<Delays> remedies;
    for (std::size_t batch = 0; batch < sieve_.batches() && remedies.empty(); ++batch) {
      sieve_.run(batch, delays);
      const std::uint64_t stop = budget_.spent() + allowance;
      const auto contests = sieve_.contests();
      // Neighbours in the list share a CS, and so tend to share remedies.
      const std::size_t stride = contests.size() / enough + 1;
      for (std::size_t at = 0; at < contests.size() && budget_.spent() < stop; at += stride) {
        const std::uint64_t commonest = contests[at].rivals & -contests[at].rivals;
        sieve_.for_each_target(commonest,
                               [&](Symbol rival) { remedies.push_back(remedy(contests[at].step, rival)); });
      }
    }
    return remedies;
  }

  /// The delays whose network does not offer the rival. One longer than the step's context serves too, since
  /// a cue that reaches it cannot end at that step.
  Delays remedy(Spot step, Symbol rival) {
    const std::span<const Spot> lessons = corpus_.steps_with_target(rival);
    Delays delays;
    for (Distance delay = 1; delay <= longest_; ++delay) {
      const Symbol cs = corpus_.before(step, delay);
      const auto teaches = [&](Spot lesson) { return corpus_.before(lesson, delay) == cs; };
      const auto found = cs == no_symbol ? lessons.end() : std::ranges::find_if(lessons, teaches);
      if (found == lessons.end()) delays.push_back(delay);
      budget_.spend_looks(found - lessons.begin() + 8);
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
  // A delay that no context reaches would leave no step to get wrong.
  Distance reach = needed;
  for (const Corpus::Strand& strand : corpus.strands()) {
    const bool open = corpus.target(strand.first + strand.spots - 1) == no_symbol;
    reach = std::max(reach, strand.cyclic ? endless : strand.spots - (open ? 2 : 1));
  }
  DelayChoice choice{delays_up_to(needed)};
  choice.proven_smallest = DelaySearch(corpus, std::min(longest, reach), budget).improve(choice.delays);
  choice.steps = corpus.steps_with_context(choice.delays.back());
  return choice;
}

}  // namespace tapline
