#include "modules/comparators/places/place_vote.hpp"

#include <algorithm>

namespace tapline {

Cycles PlaceVote::hold_frame() {
  most_held_ = std::max(most_held_, ++held_);
  ++frames_held_;
  return choice_.ram.pass();
}

void PlaceVote::nominate(Place place, FrameId frame) {
  if (nominees_.empty() || place < first_place_) {
    first_place_ = place;
    first_frame_ = frame;
  }
  if (nominees_.empty() || nominees_.back() != frame) nominees_.push_back(frame);
}

void PlaceVote::drop_nominees() {
  nominees_.clear();
  first_frame_ = no_frame;
}

Verdict PlaceVote::decide(std::uint32_t votes, std::uint32_t voters) {
  Cycles cycles;
  const bool tied = !nominees_agree(cycles);
  Verdict verdict = judge(first_frame_, votes, voters, tied, choice_.confidence);
  if (!tied && votes > 0) verdict.winner = first_place_;
  verdict.names_place = true;
  if (verdict.content == Content::frame) {
    cycles += choice_.ram.pass();
    ++frames_read_;
  }
  verdict.cycles += cycles;
  return verdict;
}

void PlaceVote::end_step() {
  drop_nominees();
  held_ = 0;
}

bool PlaceVote::nominees_agree(Cycles& cycles) {
  if (choice_.agreement.exact()) return !surely_tied();
  std::ranges::sort(nominees_);
  nominees_.erase(std::ranges::unique(nominees_).begin(), nominees_.end());
  std::erase(nominees_, first_frame_);
  cycles += nominees_.size() * (choice_.ram.pass() + choice_.pipeline);
  scored_ += nominees_.size();
  return std::ranges::all_of(nominees_, [this](FrameId frame) {
    return frame != no_frame && first_frame_ != no_frame &&
           choice_.agreement.frames->score(choice_.agreement.metric, first_frame_, frame) >=
               choice_.agreement.threshold;
  });
}

Hardware PlaceVote::hardware() const {
  Hardware parts = choice_.input_stage();
  return parts += choice_.comparing(choice_.agreement.exact() ? frames_held_ : scored_);
}

}  // namespace tapline
