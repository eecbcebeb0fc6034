#include "modules/comparators/aligner/cue_matcher.hpp"

namespace tapline {

bool CueMatcher::serves(const LearnedPlaces& places, const AlignerSettings& settings) {
  return settings.forget == 0 && places.are_labelled();
}

CueMatcher::CueMatcher(const LearnedPlaces& places, const AlignerSettings& settings)
    : places_(places), distances_(places, settings), alignment_(places, settings) {}

CueMatch CueMatcher::match(std::span<const FrameId> cue, std::size_t ranked) {
  distances_.restart();
  alignment_.restart();
  for (const FrameId frame : cue) {
    distances_.measure(frame == no_frame ? Pixels{} : places_.store[frame]);
    alignment_.advance(distances_);
  }
  CueMatch match{.best = alignment_.best(), .winner = alignment_.winner(), .rival = places_.ceiling};
  if (match.winner != no_place && ranked > 0) match.rival = alignment_.rival();
  const std::span<const Place> voters = alignment_.voters();
  match.voters.assign(voters.begin(), voters.end());
  const std::span<const Place> leaders = alignment_.leaders();
  match.leaders.assign(leaders.begin(), leaders.end());
  match.label_totals = alignment_.label_totals();
  return match;
}

}  // namespace tapline
