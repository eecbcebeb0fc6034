#pragma once

#include <bit>
#include <span>
#include <vector>

#include "sim/analysis/budget.hpp"
#include "sim/analysis/corpus.hpp"

namespace tapline {

/// Finds the wrong targets that every one of `mann`'s networks offers. The right one is always offered, so a
/// step is ambiguous exactly when it has such a rival. Targets go through in batches of 64, a bit each.
class RivalSieve {
 public:
  struct Contest {
    Spot step;
    std::uint64_t rivals;
  };

  RivalSieve(const Corpus& corpus, Budget& budget)
      : corpus_(corpus), budget_(budget), offered_(corpus.symbol_count() + 1) {}

  std::size_t batches() const { return ceil_div(corpus_.target_count(), batch_size); }
  /// Starts on a batch, with the rivals that the network with this delay offers.
  void start(std::size_t batch, Distance delay);
  /// Keeps the rivals that the network with this delay offers too.
  void sift(Distance delay);
  /// Starts, and sifts with all the other delays, which must rise.
  void run(std::size_t batch, std::span<const Distance> delays);

  std::span<const Contest> contests() const { return contests_; }
  /// The steps that the last `sift` dropped because their context is shorter than its delay.
  std::span<const Spot> out_of_context() const { return out_of_context_; }

  template <typename Visit>
  void for_each_target(std::uint64_t bits, Visit visit) const {
    for (; bits != 0; bits &= bits - 1) visit(first_target_ + static_cast<Symbol>(std::countr_zero(bits)));
  }

 private:
  static constexpr Symbol batch_size = 64;

  void learn(Distance delay);
  void enter_all_steps(Distance delay);
  void enter_steps_reached(Distance delay);
  void enter(Spot step, std::uint64_t offered) {
    const Symbol own = corpus_.target(step.index) - first_target_;
    const std::uint64_t rivals = offered & ~(own < batch_size ? std::uint64_t{1} << own : 0);
    if (rivals != 0) contests_.push_back({step, rivals});
  }

  const Corpus& corpus_;
  Budget& budget_;
  Symbol first_target_ = 1;
  std::uint64_t in_play_ = 0;           ///< The targets that are still some step's rival.
  std::vector<std::uint64_t> offered_;  ///< By one network, for each CS.
  std::vector<Symbol> offering_;        ///< Each CS that has an offer.
  std::vector<Contest> contests_;
  std::vector<Spot> out_of_context_;
};

}  // namespace tapline
