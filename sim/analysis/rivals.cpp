#include "sim/analysis/rivals.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "modules/core/heartbeat.hpp"

namespace tapline {
namespace {

/// Past the longest sequence only cycles have associations, and those repeat with the cycles' common period.
/// So a rival that all networks up to this delay offer is offered by every network.
std::uint64_t horizon(const Corpus& corpus) {
  std::uint64_t longest = 0;
  std::uint64_t period = 1;
  for (const Corpus::Strand& strand : corpus.strands()) {
    longest = std::max<std::uint64_t>(longest, strand.spots);
    if (strand.cyclic && period < endless) period = std::lcm(period, strand.spots);
  }
  return longest + period;
}

}  // namespace

void RivalSieve::learn(Distance delay) {
  heartbeat();
  for (const Symbol cs : offering_) offered_[cs] = 0;
  offering_.clear();
  for_each_successor(in_play_, [&](Symbol successor) {
    const std::uint64_t bit = std::uint64_t{1} << (successor - first_successor_);
    const std::span<const Spot> steps = corpus_.steps_with_successor(successor);
    for (const Spot step : steps) {
      const Symbol cs = corpus_.before(step, delay);
      if (cs == no_symbol) continue;
      if (offered_[cs] == 0) offering_.push_back(cs);
      offered_[cs] |= bit;
    }
    budget_.spend_reads(steps.size());
  });
}

void RivalSieve::choose_batch(std::size_t batch) {
  first_successor_ = static_cast<Symbol>(batch * batch_size + 1);
  const std::size_t successors =
      std::min<std::size_t>(batch_size, corpus_.successor_count() + 1 - first_successor_);
  in_play_ = ~std::uint64_t{0} >> (batch_size - successors);
  contests_.clear();
}

void RivalSieve::start(std::size_t batch, std::span<const Entrants> lists) {
  choose_batch(batch);
  for (const auto& [delay, steps] : lists) {
    learn(delay);
    for (const Symbol cs : offering_) {
      for (const Spot step : steps[cs]) enter(step, offered_[cs]);
    }
  }
}

void RivalSieve::start(std::size_t batch, Distance delay) {
  choose_batch(batch);
  learn(delay);
  std::size_t reached = 0;
  for (const Symbol cs : offering_) reached += corpus_.spots_with_symbol(cs).size();
  // Reading a step out of order costs about as much as reading this many in order.
  constexpr std::size_t jump = 16;
  budget_.spend_reads(std::min(jump * reached, corpus_.size()));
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
      if (step && corpus_.successor(step->index) != no_symbol) enter(*step, offered_[cs]);
    }
  }
}

void RivalSieve::sift(Distance delay) {
  learn(delay);
  budget_.spend_reads(contests_.size() + batch_size);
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

void RivalSieve::sift(std::span<const Distance> delays) {
  for (const Distance delay : delays) {
    if (!contests_.empty()) sift(delay);
  }
}

NetworksNeeded networks_needed(const Corpus& corpus, Distance degree, Budget budget) {
  const std::uint64_t for_ever = horizon(corpus);
  RivalSieve sieve(corpus, budget);
  Distance needed = degree;
  std::set<std::size_t> unfinished;
  for (std::size_t batch = 0; batch < sieve.batches(); ++batch) {
    sieve.start(batch, 1);
    for (Distance networks = 1; !sieve.contests().empty(); ++networks) {
      needed = std::max(needed, networks + 1);
      if (networks >= for_ever) return {};
      if (budget.exhausted() || needed == endless) return {needed, false};
      sieve.sift(networks + 1);
      for (const Spot step : sieve.out_of_context()) {
        if (corpus.is_last_step(step)) unfinished.insert(corpus.strand_of(step).sequence);
      }
    }
  }
  return {needed, true, {unfinished.begin(), unfinished.end()}};
}

}  // namespace tapline
