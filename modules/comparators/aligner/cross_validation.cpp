#include "modules/comparators/aligner/cross_validation.hpp"

#include <algorithm>

#include "modules/core/heartbeat.hpp"

namespace tapline::fitting {

void try_candidates(const LearnedPlaces& places, std::span<Candidate> candidates,
                    std::span<const Stretch> stretches, const AfterFrame& after_frame) {
  while (!candidates.empty()) {
    Distances distances{places, candidates.front().settings};
    std::vector<Alignment> alignments;
    for (const Candidate& candidate : candidates) {
      if (!candidate.settings.measures_like(candidates.front().settings)) break;
      alignments.emplace_back(places, candidate.settings);
    }
    for (const Stretch& stretch : stretches) {
      distances.restart();
      for (Alignment& alignment : alignments) alignment.restart();
      for (Place place = stretch.first; place < stretch.end; ++place) {
        heartbeat();
        distances.measure(places.keys[place] == no_slot ? Pixels{} : places.key(place));
        distances.bar(stretch.barred_first, stretch.barred_end);
        for (std::size_t number = 0; number < alignments.size(); ++number) {
          alignments[number].advance(distances);
          after_frame(candidates[number], alignments[number], distances, stretch, place);
        }
      }
    }
    candidates = candidates.subspan(alignments.size());
  }
}

void add_candidate(std::vector<Candidate>& candidates, const FitRequest& request, AlignerSettings settings) {
  settings.warp = std::min(settings.warp, most_cost);
  settings.edge = std::min(settings.edge, most_cost);
  settings = request.given.over(settings);
  if (std::ranges::count(candidates, settings, &Candidate::settings) == 0) candidates.push_back({settings});
}

void set_acceptance(AlignerSettings& settings, const GivenSettings& given,
                    std::span<const Impostor> impostors, double rate, std::uint64_t most_share) {
  settings.limit = 0;
  settings.share = most_share;
  if (impostors.empty()) return;
  // It aims one standard deviation lower, since the impostors are only a sample.
  const double expected = rate * static_cast<double>(impostors.size());
  const auto accepted = static_cast<std::ptrdiff_t>(std::max(expected - std::sqrt(expected), 0.0));
  std::vector<double> needs(impostors.size());
  for (;; --settings.share) {
    settings.share = given.over(settings).share;
    const double share = static_cast<double>(settings.share) / share_parts;
    std::ranges::transform(impostors, needs.begin(), [&](const Impostor& impostor) {
      return (impostor.cost - share * impostor.reference) / impostor.frames;
    });
    std::ranges::nth_element(needs, needs.begin() + accepted);
    const double limit = std::ceil(needs[accepted]) - 1;
    settings.limit = static_cast<std::uint64_t>(std::max(limit, 0.0));
    if (limit >= 0 || settings.share == 0 || given.has(&AlignerSettings::share)) return;
  }
}

}  // namespace tapline::fitting
