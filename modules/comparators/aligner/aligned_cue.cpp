#include "modules/comparators/aligner/aligned_cue.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "modules/core/heartbeat.hpp"

namespace tapline {

AlignedCue::AlignedCue(const LearnedPlaces& places, const AlignerSettings& settings, bool labelled)
    : places_(places),
      settings_(settings),
      labelled_(labelled),
      matchable_(labelled && settings.forget == 0 &&
                 settings.limit >= static_cast<std::uint64_t>(places.ceiling) &&
                 CueMatcher::serves(places, settings)),
      novelty_forget_(settings.forget == 0 ? 0 : std::max(settings.forget, long_memory)),
      step_(places, settings) {}

void AlignedCue::restart() {
  waiting_.clear();
  progress_ = {};
}

void AlignedCue::add(FrameId frame) {
  // An endless cue must not take more of the host's memory than what was learned.
  constexpr std::size_t always_waiting = 256;
  waiting_.push_back(frame);
  if (waiting_.size() > std::max(always_waiting, places_.size())) alignment();
}

void AlignedCue::expect_more_places() {
  if (!waiting_.empty()) alignment();
  matchable_ = false;
  outdated_ = progress_.lacks_places = true;
}

CueFinding AlignedCue::find() {
  // Whoever asks twice about one cue is likely to ask after each of its frames.
  if (should_match() && !std::exchange(progress_.matched, true)) {
    const CueMatch found = match(1);
    return {found.winner, found.best, found.rival, static_cast<float>(novelty_of(found.best))};
  }
  Alignment& costs = alignment();
  const Place winner = costs.winner();
  const PathCost lasting = (costs_->longer ? *costs_->longer : costs).best();
  return {winner, costs.best(), winner == no_place ? places_.ceiling : costs.rival(),
          static_cast<float>(novelty_of(lasting))};
}

std::vector<double> AlignedCue::label_scores() {
  const std::vector<PathCost> totals =
      should_match() ? match(CueMatcher::all_labels).label_totals : alignment().label_totals();
  std::vector<double> scores(totals.size());
  std::ranges::transform(totals, scores.begin(), [&](PathCost total) { return -novelty_of(total); });
  return scores;
}

CueMatch AlignedCue::match(std::size_t ranked) {
  if (!matcher_) matcher_.emplace(places_, settings_);
  CueMatch found = matcher_->match(waiting_, ranked);
  progress_.frames = 0;
  for (std::size_t at = 0; at < waiting_.size(); ++at) {
    if (std::ranges::binary_search(found.halvings, at)) progress_.frames /= 2;
    if (waiting_[at] != no_frame) ++progress_.frames;
  }
  return found;
}

Alignment& AlignedCue::alignment() {
  if (!costs_) {
    costs_.emplace(Costs{{places_, settings_}, {places_, settings_}});
    AlignerSettings for_novelty = settings_;
    for_novelty.forget = novelty_forget_;
    if (for_novelty != settings_) costs_->longer.emplace(places_, for_novelty);
  }
  if (std::exchange(progress_.lacks_places, false)) {
    costs_->distances.grow();
    costs_->alignment.grow();
    if (costs_->longer) costs_->longer->grow();
  }
  for (const FrameId frame : waiting_) renew(frame);
  waiting_.clear();
  return costs_->alignment;
}

void AlignedCue::renew(FrameId frame) {
  heartbeat();
  auto& [distances, alignment, longer] = *costs_;
  if (!std::exchange(progress_.renewed, true)) {
    progress_.frames = 0;
    distances.restart();
    alignment.restart();
    if (longer) longer->restart();
  }
  distances.measure(frame == no_frame ? Pixels{} : places_.store[frame]);
  const bool halves = alignment.advance(distances);
  if (longer ? longer->advance(distances) : halves) progress_.frames /= 2;

  std::uint64_t& allowance = progress_.allowance;
  if (halves) allowance = halved(static_cast<PathCost>(allowance), places_.ceiling);
  allowance = kept(allowance, settings_.forget);
  if (settings_.forget > 0)
    progress_.frames -= std::ldexp(progress_.frames, -static_cast<int>(novelty_forget_));
  if (frame == no_frame) return;
  const std::uint64_t motion = labelled_ || settings_.share == 0 ? 0 : distances.motion();
  allowance = at_most(allowance + settings_.limit + motion * settings_.share / share_parts, places_.ceiling);
  ++progress_.frames;
}

double AlignedCue::novelty_of(PathCost cost) const {
  return progress_.frames == 0 ? 0 : cost / (progress_.frames * static_cast<double>(step_.mean));
}

}  // namespace tapline
