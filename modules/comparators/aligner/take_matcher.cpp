#include "modules/comparators/aligner/take_matcher.hpp"

namespace tapline {

TakeMatcher::TakeMatcher(const LearnedPlaces& places, const AlignerSettings& settings)
    : places_(places), settings_(settings), distances_(places, settings) {
  grow();
}

void TakeMatcher::restart() {
  distances_.restart();
  alignment_->restart();
}

void TakeMatcher::grow() {
  distances_.grow();
  // A match must cover the whole of its take.
  alignment_.emplace(places_, AlignerSettings{.warp = settings_.warp, .edge = most_cost}, true);
  takes_.clear();
  std::uint64_t frames = 0;
  for (Place place = 0; place < places_.size(); ++place) {
    frames = places_.keys[place] == no_slot ? 0 : frames + 1;
    const AlignerAnswer reply = places_.replies[place];
    if (frames > 0 && reply.source == AlignerAnswer::Source::labels)
      takes_.push_back(
          {place, static_cast<LabelNumber>(reply.slot), at_most(frames * settings_.edge, places_.ceiling)});
  }
}

Scored TakeMatcher::add(Pixels frame, PlaceRun left_out) {
  distances_.measure(frame);
  distances_.bar(left_out.first, left_out.first + left_out.length);
  alignment_->advance(distances_);
  Scored best;
  for (const Take& take : takes_) {
    const PathCost cost = alignment_->total(take.last);
    if (cost < places_.ceiling && take.full_score - cost >= best.score)
      best = {take.label, take.full_score - cost};
  }
  return best;
}

}  // namespace tapline
