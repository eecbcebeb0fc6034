#pragma once

#include <bit>
#include <span>
#include <vector>

#include "sim/analysis/analysis.hpp"

namespace tapline {

/// A limit on a search. It counts operations rather than seconds, so that every machine gives the same
/// answer.
class Budget {
 public:
  explicit Budget(std::uint64_t limit) : limit_(limit) {}

  void spend(std::uint64_t work) { spent_ += work; }
  /// A read of the corpus may miss the cache, so it counts as several operations.
  void spend_reads(std::uint64_t reads) { spend(4 * reads); }
  std::uint64_t spent() const { return spent_; }
  bool exhausted() const { return spent_ > limit_; }

 private:
  std::uint64_t limit_;
  std::uint64_t spent_ = 0;
};

/// A *rival* of a step is a wrong successor that every one of `mann`'s networks offers there. The right
/// successor is always offered, so a step is ambiguous exactly when it has a rival. The sieve applies one
/// network at a time, to a batch of 64 successors with one bit each.
class RivalSieve {
 public:
  /// A step, and the successors that all networks so far offer wrongly.
  struct Contest {
    Spot step;
    std::uint64_t rivals;
  };

  /// Some steps, listed by their CS at one delay.
  struct Entrants {
    Distance delay;
    SpotLists steps;
  };

  RivalSieve(const Corpus& corpus, Budget& budget)
      : corpus_(corpus), budget_(budget), offered_(corpus.symbol_count() + 1) {}

  std::size_t batches() const { return ceil_div(corpus_.successor_count(), batch_size); }
  /// Starts on a batch, with the rivals that the network with this delay offers.
  void start(std::size_t batch, Distance delay);
  /// The same for the listed steps alone, each with the network of its own list.
  void start(std::size_t batch, std::span<const Entrants> lists);
  /// Keeps the rivals that the network with this delay offers too.
  void sift(Distance delay);
  void sift(std::span<const Distance> delays);

  std::span<const Contest> contests() const { return contests_; }
  /// The steps that the last `sift` dropped because their context is shorter than its delay.
  std::span<const Spot> out_of_context() const { return out_of_context_; }

  template <typename Visit>
  void for_each_successor(std::uint64_t bits, Visit visit) const {
    for (; bits != 0; bits &= bits - 1) visit(first_successor_ + static_cast<Symbol>(std::countr_zero(bits)));
  }

 private:
  static constexpr Symbol batch_size = 64;

  void choose_batch(std::size_t batch);
  /// Fills `offered_` for the network with this delay.
  void learn(Distance delay);
  void enter_all_steps(Distance delay);
  void enter_steps_reached(Distance delay);
  void enter(Spot step, std::uint64_t offered) {
    const Symbol own = corpus_.successor(step.index) - first_successor_;
    const std::uint64_t rivals = offered & ~(own < batch_size ? std::uint64_t{1} << own : 0);
    if (rivals != 0) contests_.push_back({step, rivals});
  }

  const Corpus& corpus_;
  Budget& budget_;
  Symbol first_successor_ = 1;
  std::uint64_t in_play_ = 0;           ///< The successors that are still some step's rival.
  std::vector<std::uint64_t> offered_;  ///< By one network, for each CS.
  std::vector<Symbol> offering_;        ///< Each CS that has an offer.
  std::vector<Contest> contests_;
  std::vector<Spot> out_of_context_;
};

/// Counts the ambiguous steps, and describes the first `examples` of them.
Ambiguity find_ambiguity(const Corpus& corpus, Voting voting, const Delays& delays, std::size_t examples);

/// The fewest networks, with delays 1..n, that leave `mann` no ambiguous step. Never fewer than `degree`.
NetworksNeeded networks_needed(const Corpus& corpus, Distance degree, Budget budget);

/// The fewest delays up to `longest` that leave `mann` no ambiguous step. Delays 1..`needed` must do so, and
/// be among them.
DelayChoice choose_delays(const Corpus& corpus, Distance needed, Distance longest, Budget budget);

}  // namespace tapline
