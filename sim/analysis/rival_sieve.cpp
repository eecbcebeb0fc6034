#include "sim/analysis/rival_sieve.hpp"

#include <algorithm>

namespace tapline {

void RivalSieve::learn(Distance delay) {
  for (const Symbol cs : offering_) offered_[cs] = 0;
  offering_.clear();
  for_each_target(in_play_, [&](Symbol target) {
    const std::uint64_t bit = std::uint64_t{1} << (target - first_target_);
    const std::span<const Spot> steps = corpus_.steps_with_target(target);
    for (const Spot step : steps) {
      const Symbol cs = corpus_.before(step, delay);
      if (cs == no_symbol) continue;
      if (offered_[cs] == 0) offering_.push_back(cs);
      offered_[cs] |= bit;
    }
    budget_.spend_looks(steps.size());
  });
}

void RivalSieve::start(std::size_t batch, Distance delay) {
  first_target_ = static_cast<Symbol>(batch * batch_size + 1);
  const std::size_t targets = std::min<std::size_t>(batch_size, corpus_.target_count() + 1 - first_target_);
  in_play_ = ~std::uint64_t{0} >> (batch_size - targets);
  learn(delay);
  contests_.clear();
  std::size_t reached = 0;
  for (const Symbol cs : offering_) reached += corpus_.spots_with_symbol(cs).size();
  // A jump to a step costs about as much as passing this many in order.
  constexpr std::size_t jump = 16;
  budget_.spend_looks(std::min(jump * reached, corpus_.size()));
  if (jump * reached < corpus_.size()) {
    enter_steps_reached(delay);
  } else {
    enter_all_steps(delay);
  }
}

void RivalSieve::enter_all_steps(Distance delay) {
  for (const Spot step : corpus_.steps()) {
    if (const std::uint64_t offered = offered_[corpus_.before(step, delay)]; offered != 0)
      enter(step, offered);
  }
}

void RivalSieve::enter_steps_reached(Distance delay) {
  for (const Symbol cs : offering_) {
    for (const Spot spot : corpus_.spots_with_symbol(cs)) {
      const std::optional<Spot> step = corpus_.after(spot, delay);
      if (step && corpus_.target(step->index) != no_symbol) enter(*step, offered_[cs]);
    }
  }
}

void RivalSieve::sift(Distance delay) {
  learn(delay);
  budget_.spend_looks(contests_.size() + batch_size);
  out_of_context_.clear();
  std::uint64_t in_play = 0;
  std::size_t kept = 0;
  for (Contest contest : contests_) {
    const Symbol cs = corpus_.before(contest.step, delay);
    if (cs == no_symbol) out_of_context_.push_back(contest.step);
    contest.rivals &= offered_[cs];
    in_play |= contest.rivals;
    contests_[kept] = contest;
    kept += contest.rivals != 0 ? 1 : 0;
  }
  contests_.resize(kept);
  in_play_ = in_play;
}

void RivalSieve::run(std::size_t batch, std::span<const Distance> delays) {
  start(batch, delays.front());
  for (const Distance delay : delays.subspan(1)) {
    if (!contests_.empty()) sift(delay);
  }
}

}  // namespace tapline
