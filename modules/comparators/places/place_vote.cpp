#include "modules/comparators/places/place_vote.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace tapline {

PlaceVote::PlaceVote(const Setup& setup)
    : confidence_(setup.parameters.fraction("confidence")),
      agreement_(Likeness::of(*setup.ports.at("in").frames, setup.parameters, "agreement")),
      ram_(setup.ports.at("in"), setup.parameters.whole("lanes"), setup.pixel_bits),
      pipeline_(setup.parameters.whole("pipeline")) {}

std::vector<ParameterSpec> PlaceVote::parameters() {
  std::vector<ParameterSpec> parameters = vote_parameters();
  parameters.insert(parameters.end(), {lanes_parameter(), pipeline_parameter()});
  return parameters;
}

std::string PlaceVote::lacks_verilog(const Parameters& parameters, bool on_codes) {
  const std::string lanes = beyond_verilog(parameters, "counter_lanes");
  return lanes.empty() ? agreement_in_verilog(parameters, on_codes) : lanes;
}

Cycles PlaceVote::hold_frame() {
  most_held_ = std::max(most_held_, ++held_);
  ++frames_held_;
  return ram_.pass();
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
  Verdict verdict = judge(first_frame_, votes, voters, tied, confidence_);
  if (!tied && votes > 0) verdict.winner = first_place_;
  verdict.names_place = true;
  if (verdict.content == Content::frame) {
    cycles += ram_.pass();
    ++frames_read_;
  }
  verdict.cycles += cycles;
  drop_nominees();
  held_ = 0;
  return verdict;
}

bool PlaceVote::nominees_agree(Cycles& cycles) {
  if (agreement_.exact()) return !surely_tied();
  std::ranges::sort(nominees_);
  nominees_.erase(std::ranges::unique(nominees_).begin(), nominees_.end());
  std::erase(nominees_, first_frame_);
  cycles += nominees_.size() * (ram_.pass() + pipeline_);
  scored_ += nominees_.size();
  return std::ranges::all_of(nominees_, [this](FrameId frame) {
    return frame != no_frame && first_frame_ != no_frame &&
           agreement_.frames->score(agreement_.metric, first_frame_, frame) >= agreement_.threshold;
  });
}

Hardware PlaceVote::hardware(std::uint64_t inputs) const {
  Hardware parts = answer_inputs(ram_, inputs);
  return parts += agreement_.exact() ? ram_.equality(1, frames_held_)
                                     : ram_.scoring(agreement_.metric, 1, pipeline_, scored_);
}

void check_places(std::span<const Place> places, std::uint64_t learned) {
  if (places.empty() || places.back() >= learned ||
      std::ranges::adjacent_find(places, std::greater_equal{}) != places.end()) {
    throw InputError(
        "a network offers places that its comparator has not learned; the comparator's `place_capacity` is "
        "below the network's, or the loaded memory is damaged");
  }
}

}  // namespace tapline
