#include "modules/comparators/aligner/cue_matcher.hpp"

#include <algorithm>

#include "modules/core/heartbeat.hpp"

namespace tapline {

bool CueMatcher::serves(const LearnedPlaces& places, const AlignerSettings& settings) {
  return settings.forget == 0 && places.are_labelled();
}

CueMatcher::CueMatcher(const LearnedPlaces& places, const AlignerSettings& settings)
    : places_(places), settings_(settings) {
  if (RecordingSearch::suits(places, settings)) search_.emplace(places, settings);
}

CueMatch CueMatcher::match(std::span<const FrameId> cue, std::size_t ranked) {
  const std::size_t labels = std::min(ranked, places_.labels.size()) + 1;
  CueMatch match{.best = places_.ceiling, .rival = places_.ceiling};
  CueCosts costs = search_ ? search_->match(cue, settings_, labels) : CueCosts{};
  if (!search_ || !RecordingSearch::stands(costs.label_totals)) costs = align_plainly(cue, match.halvings);
  for (const auto& [place, total] : costs.voters) {
    match.voters.push_back(place);
    match.best = std::min(match.best, total);
  }
  match.winner = vote_.winner(places_, match.voters);
  if (ranked > 0) match.rival = costs.rival;
  match.label_totals = std::move(costs.label_totals);
  const PathCost last = least_at_rank(match.label_totals, labels, places_.ceiling);
  std::ranges::replace_if(match.label_totals, [&](PathCost total) { return total > last; }, places_.ceiling);
  return match;
}

CueCosts CueMatcher::align_plainly(std::span<const FrameId> cue, std::vector<std::size_t>& halvings) {
  if (!plain_) plain_.emplace(Plain{{places_, settings_}, {places_, settings_}});
  auto& [distances, alignment] = *plain_;
  distances.restart();
  alignment.restart();
  for (std::size_t at = 0; at < cue.size(); ++at) {
    heartbeat();
    distances.measure(cue[at] == no_frame ? Pixels{} : places_.store[cue[at]]);
    if (alignment.advance(distances)) halvings.push_back(at);
  }
  CueCosts costs{.label_totals = alignment.label_totals(),
                 .rival = alignment.leaders().empty() ? places_.ceiling : alignment.rival()};
  for (const Place place : alignment.voters()) costs.voters.emplace_back(place, alignment.total(place));
  return costs;
}

}  // namespace tapline
