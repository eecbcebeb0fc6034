#include "sim/analysis/networks_needed.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "sim/analysis/rival_sieve.hpp"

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
