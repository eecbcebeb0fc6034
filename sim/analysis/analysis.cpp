#include "sim/analysis/analysis.hpp"

#include <algorithm>

#include "sim/analysis/contexts.hpp"
#include "sim/analysis/rivals.hpp"

namespace tapline {
namespace {

/// Each is about a second of work.
constexpr std::uint64_t networks_budget = 1'600'000'000;
constexpr std::uint64_t delays_budget = 600'000'000;
constexpr Distance default_longest_delay = 64;

void find_degree(const Corpus& corpus, const std::vector<Distance>& with_rival, Analysis& analysis) {
  Distance longest = 0;
  for (const Spot step : corpus.steps()) {
    const Distance match = with_rival[step.index];
    longest = std::max(longest, match);
    const Corpus::Strand& strand = corpus.strand_of(step);
    const bool follows_whole = strand.cyclic ? match == endless : match + 1 == strand.spots;
    if (follows_whole && (analysis.unfinished.empty() || analysis.unfinished.back() != strand.sequence)) {
      analysis.unfinished.push_back(strand.sequence);
    }
  }
  if (analysis.unfinished.empty()) analysis.degree = longest + 1;
}

Identity identify(const Corpus& corpus, Corpus::Start start, const std::vector<Distance>& with_any) {
  const Corpus::Strand& strand = corpus.strands()[start.strand];
  const std::uint32_t frames = strand.cyclic ? strand.spots : strand.spots - 1;
  Identity identity;
  for (std::uint32_t end = 1; end <= frames; ++end) {
    const Distance match = with_any[strand.first + (start.offset + end) % strand.spots];
    if (match == endless || (!strand.cyclic && match >= end)) continue;
    // A cue that ends here must be longer than the match, which may take several turns of a cycle.
    const Distance cue = match < end ? end : end + ((match - end) / frames + 1) * frames;
    identity.cue = std::min(cue, identity.cue.value_or(endless));
    if (!identity.fragment || match + 1 < identity.fragment->length)
      identity.fragment = {cue - match - 1, match + 1};
  }
  return identity;
}

}  // namespace

Analysis analyze(std::span<const StoredSequence* const> sequences, const AnalysisRequest& request) {
  const Corpus corpus(sequences);
  Analysis analysis{.patterns = corpus.symbol_count(), .steps = corpus.steps().size()};
  const ContextMatches matches = match_contexts(corpus);
  find_degree(corpus, matches.with_rival, analysis);
  for (const Corpus::Start start : corpus.starts()) {
    analysis.identities.push_back(identify(corpus, start, matches.with_any));
  }
  if (!request.delays.empty())
    analysis.ambiguity = find_ambiguity(corpus, request.voting, request.delays, request.examples);
  if (analysis.degree) {
    analysis.needed = networks_needed(corpus, *analysis.degree, Budget{request.effort * networks_budget});
  }

  const Distance needed = analysis.needed.networks.value_or(endless);
  analysis.longest_delay = request.longest_delay.value_or(std::min(needed, default_longest_delay));
  if (analysis.needed.settled && needed <= analysis.longest_delay) {
    analysis.choice =
        choose_delays(corpus, needed, analysis.longest_delay, Budget{request.effort * delays_budget});
  }
  return analysis;
}

}  // namespace tapline
