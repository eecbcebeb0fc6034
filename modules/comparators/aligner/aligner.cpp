#include "modules/comparators/aligner/aligner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace tapline {
namespace {

using Source = AlignerAnswer::Source;

/// In recall the track only moves its candidates on, and answers while they agree.
Parameters track_parameters(const Parameters& parameters) {
  return {{{"confidence", Fraction{1, 1}},
           {"counter_lanes", std::uint64_t{1}},
           {"window", std::uint64_t{1}},
           {"recovers", false},
           {"place_capacity", parameters.at("place_capacity")}}};
}

}  // namespace

Aligner::Workspace::Workspace(const LearnedPlaces& places, const AlignerSettings& settings)
    : distances(places, settings),
      alignment(places, settings),
      step(places, settings),
      novelty_forget(settings.forget == 0 ? 0 : std::max(settings.forget, long_memory)) {
  AlignerSettings for_novelty = settings;
  for_novelty.forget = novelty_forget;
  if (for_novelty != settings) longer.emplace(places, for_novelty);
}

Aligner::Aligner(const Setup& setup)
    : answers_(*setup.ports.at("us").frames),
      pixel_bits_(setup.pixel_bits),
      cost_bits_(setup.parameters.whole("cost_bits")),
      request_{GivenSettings{setup.parameters}, setup.parameters.real("false_accepts"),
               setup.parameters.real("false_recalls"), setup.parameters.real("vigilance") < 1},
      frames_(setup, "cs", weight_bits_of(setup), setup.parameters.real("vigilance"), "capacity"),
      labels_(setup, "us", setup.pixel_bits, 1, "label_capacity"),
      track_(track_parameters(setup.parameters)),
      places_{*setup.ports.at("cs").frames,
              frames_.frames(),
              labels_.frames(),
              track_.map(),
              weight_bits_of(setup),
              (PathCost{1} << cost_bits_.count) - 1},
      settings_(request_.given.over({})) {}

std::vector<ParameterSpec> Aligner::parameters() {
  std::vector<ParameterSpec> parameters{
      free_on_load(real_parameter("false_accepts", 1, 0, 1,
                                  "The share of recordings of no known class that may get a label.")),
      free_on_load(
          real_parameter("false_recalls", 0.01, 0, 1, "The share of unseen cues that may be recalled from.")),
      searched(
          free_on_load(threshold_parameter(
              "vigilance", 1, "The `manhattan` similarity at which a stored frame stands in for a new one.")),
          Searched::accuracy, {"0.6", "0.7", "0.8", "0.85", "0.9", "0.95", "1"}),
      weight_bits_parameter(),
      searched(free_on_load(
                   whole_parameter("cost_bits", most_cost_bits, 8, most_cost_bits, "bits",
                                   "The width of a cost. A place whose cost does not fit cannot answer.")),
               Searched::accuracy, {"8", "10", "12", "14", "16", "20", "24", "28"}),
      lanes_parameter(),
      capacity_parameter("capacity", "frames", "The most distinct frames"),
      capacity_parameter("label_capacity", "labels", "The most labels, or other USs that are not their CS"),
      capacity_parameter("place_capacity", "places", "The most steps learned")};
  std::ranges::move(GivenSettings::parameters(), std::back_inserter(parameters));
  return parameters;
}

WholeTracker::Step Aligner::step(const Token& cs, const Token& us) {
  Cycles cycles;
  const Token answer = respond(cs, us, cycles);
  return {.out = cs.content == Content::absent ? answer : Token{answer.mode},
          .answer = answer,
          .winner = answer.place == no_place ? std::nullopt : std::optional{answer.place},
          .phase = answer.mode == Mode::recall ? Phase::searching : Phase::learning,
          .cycles = cycles};
}

Token Aligner::respond(const Token& cs, const Token& us, Cycles& cycles) {
  const Cycles pass = frames_.port().pass() + Cycles{1};
  cycles += Cycles{4};
  if (us.mode != Mode::recall) {
    cue_ = {};
    if (cs.is_frame() && (us.mode == Mode::learn || us.mode == Mode::prime)) cycles += pass;
    learn(cs, us, cycles);
    // Fitting costs the host far more than a step, so a large memory is fitted again only when it has grown.
    const bool grown = places_.size() > fitted_places_ + fitted_places_ / 8;
    if (us.mode == Mode::settle && (grown || (labelled_ && !places_.are_labelled()))) refit();
    return {us.mode};
  }
  last_key_ = no_slot;
  if (cue_.waiting && places_.size() > 0) align(*cue_.waiting, cycles);
  cue_.waiting.reset();
  if (cs.content == Content::absent) return recall(cycles);

  if (cue_.recalling) cue_ = {};
  track_.observe(Mode::clear);
  cue_.waiting = cs.frame;
  if (cs.is_frame()) cycles += 2 * pass;
  return forecast(cycles);
}

void Aligner::learn(const Token& cs, const Token& us, Cycles& cycles) {
  const bool stores = cs.is_frame() && (us.mode == Mode::learn || us.mode == Mode::prime);
  const Slot key = std::exchange(last_key_, stores ? frames_.learn(cs.frame, cycles) : no_slot);
  if (stores || us.mode == Mode::learn) workspace_.reset();
  AlignerAnswer reply{us.content == Content::end ? Source::end : Source::none};
  if (us.mode == Mode::learn && us.is_frame()) {
    const bool is_cs = &answers_ == &places_.store && us.frame == cs.frame;
    const Slot slot = is_cs ? last_key_ : labels_.learn(us.frame, cycles);
    if (slot != no_slot) reply = {is_cs ? Source::frames : Source::labels, slot};
  }
  if (!track_.observe(us.mode)) return;
  places_.keys.push_back(key);
  places_.replies.push_back(reply);
}

void Aligner::refit() {
  const std::pair before{settings_, labelled_};
  settings_ = fit_settings(places_, request_);
  labelled_ = places_.are_labelled();
  fitted_places_ = places_.size();
  workspace_.reset();
  if (frames_aligned_ > 0 && before != std::pair{settings_, labelled_}) answered_by_other_settings_ = true;
}

void Aligner::align(FrameId frame, Cycles& cycles) {
  if (!workspace_) workspace_ = std::make_unique<Workspace>(places_, settings_);
  if (!std::exchange(cue_.aligned, true)) {
    workspace_->distances.restart();
    workspace_->alignment.restart();
    if (workspace_->longer) workspace_->longer->restart();
  }
  workspace_->distances.measure(frame == no_frame ? Pixels{} : places_.store[frame]);
  workspace_->alignment.advance(workspace_->distances);
  if (workspace_->longer) workspace_->longer->advance(workspace_->distances);

  cue_.allowance = kept(cue_.allowance, settings_.forget);
  if (settings_.forget > 0)
    cue_.frames -= std::ldexp(cue_.frames, -static_cast<int>(workspace_->novelty_forget));
  if (frame != no_frame) {
    const std::uint64_t motion = labelled_ || settings_.share == 0 ? 0 : workspace_->distances.motion();
    cue_.allowance = std::min<std::uint64_t>(
        cue_.allowance + settings_.limit + motion * settings_.share / share_parts, places_.ceiling);
    ++cue_.frames;
  }

  // Three passes: one renews the costs, after measuring the cue's own motion; one finds the least; one votes.
  const std::uint64_t places = places_.size();
  cycles += (places + 1) * frames_.port().pass() + Cycles{7 + 2 * (places + 3) + 1};
  ++frames_aligned_;
  places_aligned_ += places;
  frames_.count_fetches(places);
}

bool Aligner::accepts() {
  Alignment& alignment = workspace_->alignment;
  const auto cost = static_cast<std::uint64_t>(alignment.best());
  if (cost <= cue_.allowance || (labelled_ && !declines_labels())) return true;
  const std::uint64_t rival = labelled_ && settings_.share > 0 ? alignment.rival() : 0;
  if (cost <= cue_.allowance + rival * settings_.share / share_parts) return true;
  ++declined_;
  return false;
}

float Aligner::novelty() const {
  if (cue_.frames == 0) return 0;
  const PathCost best = (workspace_->longer ? *workspace_->longer : workspace_->alignment).best();
  return static_cast<float>(best / (cue_.frames * static_cast<double>(workspace_->step.mean)));
}

Token Aligner::forecast(Cycles& cycles) {
  const Place winner = cue_.aligned ? workspace_->alignment.winner() : no_place;
  Token answer{Mode::recall, Content::unknown};
  if (winner == no_place) return answer;
  const bool averages = settings_.neighbours > 1 && workspace_->alignment.best() > 0;
  const auto nearest =
      averages ? workspace_->alignment.nearest(settings_.neighbours) : std::span<const Place>{};
  if (labelled_ && !accepts()) {
    answer.content = Content::unknown;
  } else if (nearest.size() == settings_.neighbours) {
    mean_reply(places_, nearest, mean_);
    answer = {Mode::recall, Content::frame, answers_.intern_temporary(mean_)};
    cycles += nearest.size() * (frames_.port().pass() + Cycles{1});
    frames_.count_fetches(nearest.size());
    frames_averaged_ += nearest.size();
  } else {
    answer = answer_with(places_.replies[winner], cycles);
  }
  answer.place = winner;
  answer.novelty = novelty();
  return answer;
}

Token Aligner::recall(Cycles& cycles) {
  const bool begins = !std::exchange(cue_.recalling, true);
  const Place winner = begins && cue_.aligned ? workspace_->alignment.winner() : no_place;
  const bool accepted = winner != no_place && accepts();
  cycles += accepted ? track_.start_at(workspace_->alignment.leaders()) : track_.move_on();

  const std::span<const Place> candidates = track_.candidates().listed();
  const auto differ = [&](Place a, Place b) { return places_.replies[a] != places_.replies[b]; };
  Token answer{Mode::recall, candidates.empty() ? Content::unknown : Content::ambiguous};
  if (!candidates.empty() && std::ranges::adjacent_find(candidates, differ) == candidates.end())
    answer = answer_with(places_.replies[candidates.back()], cycles);
  answer.place = candidates.empty() ? winner : candidates.back();
  if (answer.place != no_place) answer.novelty = novelty();
  return answer;
}

Token Aligner::answer_with(AlignerAnswer reply, Cycles& cycles) {
  if (reply.source == Source::none) return {Mode::recall, Content::unknown};
  if (reply.source == Source::end) return {Mode::recall, Content::end};
  FrameBank& bank = reply.source == Source::frames ? frames_ : labels_;
  bank.count_fetches(1);
  cycles += bank.port().pass() + Cycles{1};
  return {Mode::recall, Content::frame, bank.frames()[reply.slot]};
}

std::vector<StatisticSpec> Aligner::statistic_specs() {
  std::vector<StatisticSpec> specs{{"places", "places", "Steps learned."},
                                   {"frames", "frames", "Distinct frames held."},
                                   {"labels", "labels", "Distinct labels held."},
                                   {"declined", "steps", "Answers withheld, since the cue cost too much."}};
  for (const SettingSpec& setting : aligner_settings)
    specs.push_back(
        {std::string{setting.name}, std::string{setting.unit}, "The setting, as given or fitted."});
  return specs;
}

Statistics Aligner::statistics() const {
  Statistics statistics{{"places", places_.size()},
                        {"frames", frames_.frames().size()},
                        {"labels", labels_.frames().size()},
                        {"declined", declined_}};
  for (const SettingSpec& setting : aligner_settings)
    statistics.emplace(setting.name, settings_.*setting.member);
  return statistics;
}

std::vector<std::string> Aligner::warnings() const {
  std::vector<std::string> warnings = track_.warnings();
  if (frames_.refused() > 0)
    warnings.push_back(fmt::format("full, so it refused {} frames", frames_.refused()));
  if (labels_.refused() > 0)
    warnings.push_back(fmt::format("full, so it refused {} labels", labels_.refused()));
  if (labelled_ && labels_.frames().size() == 1 && request_.false_accepts < 1 &&
      !request_.given.has(&AlignerSettings::limit)) {
    warnings.emplace_back(
        "`false_accepts` needs two classes to be fitted, so only exact cues are accepted; set `limit` "
        "instead");
  }
  return warnings;
}

void Aligner::list_frames(HeldFrames& held) const {
  places_.frames.list_frames(held);
  places_.labels.list_frames(held);
  held.add(cue_.waiting.value_or(no_frame));
}

Reals Aligner::conditions() const {
  return {request_.false_accepts, request_.false_recalls, static_cast<double>(places_.bits.count),
          static_cast<double>(cost_bits_.count)};
}

State Aligner::save() const {
  Wholes replies(places_.size());
  std::ranges::transform(places_.replies, replies.begin(), &AlignerAnswer::number);
  State state{{{"frames", frames_.save()},
               {"labels", labels_.save()},
               {"keys", Wholes(places_.keys.begin(), places_.keys.end())},
               {"replies", std::move(replies)},
               {"fitted_places", Wholes{fitted_places_}},
               {"fitted_for", conditions()}}};
  for (const SettingSpec& setting : aligner_settings)
    state.arrays.emplace(setting.name, Wholes{settings_.*setting.member});
  track_.save(state);
  return state;
}

void Aligner::load(const State& state) {
  frames_.load(state.get<FrameList>("frames"));
  labels_.load(state.get<FrameList>("labels"));
  const auto& keys = state.get<Wholes>("keys");
  const auto& replies = state.get<Wholes>("replies");
  State::require(keys.size() == replies.size());
  track_.load(state, keys.size());
  const std::array<std::size_t, 4> slots{1, 1, &answers_ == &places_.store ? places_.frames.size() : 0,
                                         places_.labels.size()};
  for (std::size_t place = 0; place < keys.size(); ++place) {
    const AlignerAnswer reply = AlignerAnswer::of(replies[place]);
    State::require((keys[place] == no_slot || keys[place] < places_.frames.size()) &&
                   reply.number() == replies[place] &&
                   reply.slot < slots[static_cast<std::size_t>(reply.source)]);
    places_.keys.push_back(static_cast<Slot>(keys[place]));
    places_.replies.push_back(reply);
  }
  for (const SettingSpec& setting : aligner_settings)
    settings_.*setting.member = state.whole(std::string{setting.name}, setting.maximum);
  State::require(std::has_single_bit(settings_.neighbours) && settings_.level + settings_.slope > 0);
  fitted_places_ = state.whole("fitted_places", keys.size());
  labelled_ = places_.are_labelled();
  if (request_.given.over(settings_) == settings_ && state.get<Reals>("fitted_for") == conditions()) return;
  settings_ = request_.given.over(settings_);
  if (!keys.empty()) refit();
}

Kind aligner_kind() {
  constexpr ChannelType token = ChannelType::token;
  return whole_tracker_kind(
      {.name = "aligner",
       .description = "Finds the learned place nearest to a cue, at any speed, for recordings that never "
                      "repeat exactly.",
       .ports = {{"cs", Direction::input, token, "The outside frame; in its absence, it recalls.", "cs"},
                 {"us", Direction::input, token, "The step's mode, and the frame or label to learn.", "us"},
                 {"out", Direction::output, token, "The answer while it recalls, and otherwise blank.", "us"},
                 {"answer", Direction::output, token, "What follows the frames of earlier steps.", "us"}},
       .parameters = Aligner::parameters(),
       .statistics = Aligner::statistic_specs(),
       .delay = [](const Parameters&) { return Steps{1}; },
       .keeps_binary = always_binary,
       .conflict = GivenSettings::conflict,
       .voting = VotingRule::tracking,
       .stores_exactly =
           [](const Parameters& values) {
             return values.real("vigilance") == 1 && values.whole("weight_bits") == 8 &&
                    values.whole("capacity") + values.whole("label_capacity") +
                            values.whole("place_capacity") ==
                        0;
           },
       .verilog =
           Verilog{.module = "tapline_aligner",
                   .lacks = [](const Parameters& values, bool) { return beyond_verilog(values, "lanes"); },
                   .reports_full = true,
                   .word_pixels = [](const Parameters& values) { return values.whole("lanes"); }}},
      [](const Setup& setup) { return std::make_unique<Aligner>(setup); });
}

}  // namespace tapline
