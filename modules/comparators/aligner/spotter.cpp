#include "modules/comparators/aligner/spotter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace tapline {

Spotter::Spotter(const Setup& setup)
    : AligningComparator(setup, matching_settings), most_takes_(setup.parameters.whole("takes")) {
  settings_ = given_.over({.power = 1});
}

WholeTracker::Step Spotter::step(const Token& cs, const Token& us) {
  Scored scored = score_shown();
  if (us.mode != Mode::recall) scored = {};
  if (us.mode == Mode::prime && cs.is_frame()) scored = {0, places_.store[cs.frame].front()};

  Cycles cycles{4 + counter_bits(track_.lanes()).count};
  view_.shown = show(cs, us.mode, learn_label(cs, us, cycles));
  if (view_.shown.is_frame()) cycles += frame_port_.pass() + Cycles{1};
  return {.out = {.mode = us.mode, .best = scored.score, .label = scored.label},
          .shown = view_.shown,
          .winner = scored.label == no_label ? std::nullopt : std::optional<std::uint32_t>{scored.label},
          .phase = us.mode == Mode::recall ? Phase::comparing : Phase::learning,
          .cycles = cycles};
}

Scored Spotter::score_shown() {
  if (view_.shown.mode == Mode::clear && matcher_) matcher_->restart();
  if (view_.shown.mode == Mode::learn) matcher_lacks_places_ = true;
  if (view_.shown.mode != Mode::recall || places_.size() == 0) return {};
  if (std::exchange(matcher_lacks_places_, false) && matcher_) matcher_->grow();
  if (!matcher_) matcher_.emplace(places_, settings_);
  places_renewed_ += places_.size();
  return matcher_->add(places_.store[view_.shown.frame]);
}

LabelNumber Spotter::learn_label(const Token& cs, const Token& us, Cycles& cycles) {
  if (us.mode != Mode::learn) streams_.restart();
  if (us.mode != Mode::learn || !cs.is_frame()) return no_label;
  const Slot slot = us.is_frame() ? labels_.learn(us.frame) : no_slot;
  if (us.is_frame()) cycles += label_bank_.learn(slot);
  takes_.resize(places_.labels.size());
  const auto label = static_cast<LabelNumber>(std::min<Slot>(slot, no_label));
  streams_.add(places_.store[cs.frame], label);
  return label;
}

Token Spotter::show(const Token& cs, Mode mode, LabelNumber label) {
  if (open_take_ != no_label && label != open_take_) {
    learn_place(Mode::learn, no_slot, {AlignerAnswer::Source::labels, std::exchange(open_take_, no_label)});
    track_.observe(Mode::clear);
    return {Mode::learn};
  }
  const bool opens = open_take_ == no_label && label != no_label && takes_[label] < most_takes_;
  if (opens || open_take_ != no_label) {
    const auto place = static_cast<Place>(places_.size());
    learn_place(Mode::learn, frames_.learn(cs.frame), {});
    open_take_ = label;
    takes_[label] += opens ? 1 : 0;
    if (opens && place < places_.size()) streams_.mark_take(place);
    return {Mode::learn, Content::frame, cs.frame};
  }
  if (mode != Mode::recall) return {Mode::clear};
  // The networks do nothing on `settle`, so a match goes on after a gap.
  return cs.is_frame() ? Token{Mode::recall, Content::frame, cs.frame} : Token{Mode::settle};
}

void Spotter::fit() {
  if (keeps_settings_ || std::exchange(fitted_steps_, streams_.steps()) == streams_.steps()) return;
  const std::uint64_t distance = std::min(streams_.mean_distance(settings_), most_cost);
  const AlignerSettings fitted = given_.over({.power = 1, .warp = distance, .edge = distance * 2 / 3});
  if (std::exchange(settings_, fitted) != fitted) {
    answered_by_other_settings_ = answered_by_other_settings_ || places_renewed_ > 0;
    matcher_.reset();
  }
  std::vector<TakeMatcher::Take> takes = TakeMatcher{places_, settings_}.takes();
  std::ranges::sort(takes, {}, &TakeMatcher::Take::full_score);
  full_score_ = takes.empty() ? 1 : std::max(takes[takes.size() / 2].full_score, 1);
}

Rehearsal Spotter::rehearse() {
  Rehearsal rehearsal = streams_.rehearse(settings_);
  rehearsal.labels = labels_.save().frames;
  rehearsal.label_capacity = label_capacity();
  rehearsal.full_score = full_score_;
  return rehearsal;
}

Statistics Spotter::statistics() const {
  Statistics statistics = AligningComparator::statistics();
  statistics.emplace("takes", std::reduce(takes_.begin(), takes_.end()));
  return statistics;
}

std::vector<std::string> Spotter::warnings() const {
  std::vector<std::string> warnings = AligningComparator::warnings();
  // A poor match costs well above the full score.
  if (full_score_ > places_.ceiling / 2) {
    warnings.push_back(fmt::format("the cost of a take may not fit in {} bits; {}lower `weight_bits`",
                                   cost_bits_.count,
                                   cost_bits_.count < most_cost_bits ? "raise `cost_bits`, or " : ""));
  }
  return warnings;
}

std::vector<std::uint64_t> Spotter::count_takes(std::size_t places) const {
  std::vector<std::uint64_t> takes(places_.labels.size());
  for (const AlignerAnswer reply : std::span{places_.replies}.first(places)) {
    if (reply.source == AlignerAnswer::Source::labels) ++takes[reply.slot];
  }
  return takes;
}

State Spotter::save() const {
  State state = AligningComparator::save();
  state.arrays.emplace("full_score", Wholes{static_cast<std::uint64_t>(full_score_)});
  return state;
}

void Spotter::load(const State& state) {
  AligningComparator::load(state);
  full_score_ = static_cast<PathCost>(state.whole("full_score", most_cost));
  State::require(full_score_ > 0 && places_.labels.size() < no_label);
  takes_ = count_takes(places_.size());
  keeps_settings_ = places_.size() > 0;
}

Kind spotter_kind() {
  std::vector<ParameterSpec> parameters = GivenSettings::parameters(matching_settings);
  std::ranges::find(parameters, "edge", &ParameterSpec::name)->description =
      "What each frame of a take adds to its score.";
  parameters.push_back(
      searched(free_on_load(whole_parameter(
                   "takes", 16, 1, UINT16_MAX, "events",
                   "It stores this many events of each label. Later ones only serve to fit.")),
               Searched::accuracy, {"1", "2", "3", "5", "8", "16", "32"}));
  return aligning_kind(
      {.name = "spotter",
       .description = "Scores an endless stream against a few stored takes of each label, at any speed.",
       .ports = {{.name = "out",
                  .direction = Direction::output,
                  .description = "The take that ends best in the frame of the step before.",
                  .size = "",
                  .half = "answers",
                  .scored = true}},
       .parameters = std::move(parameters),
       .statistics = {{"takes", "events", "Events stored."}},
       .score = "score"},
      matching_settings, [](const Setup& setup) { return std::make_unique<Spotter>(setup); });
}

}  // namespace tapline
