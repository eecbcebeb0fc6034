#include "modules/comparators/aligner/aligner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tapline {
namespace {

using Source = AlignerAnswer::Source;

Cycles read_out(FrameBank& bank, std::uint64_t frames = 1) {
  bank.count_fetches(frames);
  return frames * (bank.port().pass() + Cycles{1});
}

/// The networks forget the cue on `clear`, and do nothing on `settle`.
Token shown_of(const Token& cs, Mode mode) {
  if (mode == Mode::clear || mode == Mode::settle) return {Mode::clear};
  if (mode == Mode::recall && cs.content == Content::absent) return {Mode::clear};
  if (mode == Mode::recall && cs.content == Content::end) return {Mode::settle};
  return {mode, cs.is_frame() ? Content::frame : Content::blank, cs.frame};
}

}  // namespace

Aligner::Aligner(const Setup& setup)
    : AligningComparator(setup, aligner_settings),
      answers_(*setup.ports.at("us").frames),
      answer_port_(setup.ports.at("answer")),
      request_{given_, setup.parameters.real("false_accepts"), setup.parameters.real("false_recalls"),
               setup.parameters.real("vigilance") < 1, setup.ports.at("cs").shape.height > 1},
      reply_bank_(frames_, frame_port_) {}

WholeTracker::Step Aligner::step(const Token& cs, const Token& us) {
  // The networks have just measured the frame of the last step.
  if (view_.shown.mode == Mode::recall && places_.size() > 0) {
    if (!cue_) cue_ = std::make_unique<AlignedCue>(places_, settings_, labelled_);
    cue_->add(view_.shown.frame);
    places_renewed_ += places_.size();
  }
  view_.shown = shown_of(cs, us.mode);
  Cycles cycles{4};
  if (view_.shown.is_frame()) cycles += frame_port_.pass() + Cycles{1};
  const Token answer = respond(cs, us, cycles);
  recalled_ = us.mode == Mode::recall && cs.content == Content::absent;
  return {.out = cs.content == Content::absent ? answer : Token{answer.mode},
          .answer = answer,
          .shown = view_.shown,
          .winner = answer.place == no_place ? std::nullopt : std::optional{answer.place},
          .phase = answer.mode == Mode::recall ? Phase::comparing : Phase::learning,
          .cycles = cycles};
}

Token Aligner::respond(const Token& cs, const Token& us, Cycles& cycles) {
  if (us.mode == Mode::learn || us.mode == Mode::prime) {
    learn(cs, us, cycles);
    return {us.mode};
  }
  if (us.mode == Mode::recall && cs.content != Content::absent) {
    if (recalled_) track_.observe(Mode::clear);
    const bool peeks = cs.content == Content::end;
    const Token answer = forecast(peeks, cycles);
    // The forecast stands in for a gap.
    if (settings_.forecast == by_changes && !peeks && (cs.is_frame() || answer.is_frame())) {
      const Pixels frame = cs.is_frame() ? places_.store[cs.frame] : answers_[answer.frame];
      last_frame_.assign(frame.begin(), frame.end());
    }
    return answer;
  }
  const Token answer = us.mode == Mode::recall ? recall(cycles) : Token{us.mode};
  if (us.mode != Mode::recall) track_.observe(us.mode);
  view_.slot = no_slot;
  end_cue();
  // Fitting costs the host far more than a step, so a large memory is fitted again only when it has grown.
  const bool grown = places_.size() > fitted_places_ + fitted_places_ / 8;
  if (us.mode == Mode::settle && (grown || (labelled_ && !places_.are_labelled()))) refit();
  return answer;
}

void Aligner::end_cue() {
  last_frame_.clear();
  if (cue_ && cue_->is_outdated()) cue_.reset();
  if (cue_) cue_->restart();
}

void Aligner::learn(const Token& cs, const Token& us, Cycles& cycles) {
  has_cue() ? cue_->expect_more_places() : cue_.reset();
  const Slot frame = cs.is_frame() ? frames_.learn(cs.frame) : no_slot;
  const bool may_reply = cs.is_frame() && &answers_ == &places_.store;
  const bool is_own = may_reply && us.mode == Mode::learn && us.frame == cs.frame;
  // A frame that primes may stand in for a later reply.
  if (is_own || (may_reply && us.mode == Mode::prime)) {
    cycles += reply_bank_.learn(frame);
  } else if (cs.is_frame()) {
    bank_missed_frames_ = true;
  }

  AlignerAnswer reply{us.content == Content::end ? Source::end : Source::none};
  if (us.mode == Mode::learn && us.is_frame()) {
    const Slot slot = is_own ? frame : labels_.learn(us.frame);
    if (!is_own) cycles += label_bank_.learn(slot);
    if (slot != no_slot) reply = {is_own ? Source::frames : Source::labels, slot};
  }
  learn_place(us.mode, frame, reply);
}

void Aligner::refit() {
  const std::pair before{settings_, labelled_};
  labelled_ = places_.are_labelled();
  settings_ = labelled_ ? fitting::for_labels(places_, request_) : fitting::for_series(places_, request_);
  fitted_places_ = places_.size();
  cue_.reset();
  if (places_renewed_ > 0 && before != std::pair{settings_, labelled_}) answered_by_other_settings_ = true;
}

void Aligner::rank() {
  finding_ = cue_->find();
  if (finding_.winner == no_place) ++saturated_;
}

Cycles Aligner::ranking_cycles() {
  places_ranked_ += places_.size();
  const std::uint64_t lanes = track_.lanes();
  const std::uint64_t levels = counter_bits(lanes).count;
  const std::uint64_t pass = track_.rows() + levels + 7;
  const std::uint64_t merging = settings_.finds_nearest() ? settings_.neighbours * (levels + 1) : 0;
  if (votes_by_runs()) return Cycles{2 * (pass + reply_changes_) + merging};
  const std::span<const Place> voters = cue_->alignment().voters();
  std::uint64_t stops = 0;
  for (std::size_t at = 1; at < voters.size(); ++at)
    stops += voters[at] / lanes == voters[at - 1] / lanes ? 1 : 0;
  return Cycles{3 * pass + 2 * stops + merging};
}

bool Aligner::accepts() {
  if (labelled_ && !declines_labels()) return true;
  const std::uint64_t rival = labelled_ ? finding_.rival : 0;
  if (std::cmp_less_equal(finding_.best, cue_->allowance() + rival * settings_.share / share_parts))
    return true;
  ++declined_;
  return false;
}

bool Aligner::asks_neighbours(bool peeks) const {
  if (cue_->answers_with_label()) return false;
  if (settings_.neighbours > 1 && finding_.best > 0) return true;
  if (places_.replies[finding_.winner].source == Source::frames) return settings_.forecast == by_changes;
  return settings_.forecast > 0 && (finding_.best > 0 || peeks);
}

Token Aligner::forecast(bool peeks, Cycles& cycles) {
  constexpr Token unknown{Mode::recall, Content::unknown};
  if (!has_cue()) return unknown;
  cycles += ranking_cycles();
  if (cue_->answers_with_label() && !answer_port_.is_read()) {
    cycles += read_out(label_bank_);
    return unknown;
  }
  rank();
  const bool answers = finding_.winner != no_place && (!labelled_ || accepts());
  const bool averages = answers && asks_neighbours(peeks);
  const auto nearest = averages ? cue_->alignment().nearest(settings_.neighbours) : std::span<const Place>{};
  if (nearest.size() == settings_.neighbours) {
    const bool changes = settings_.forecast == by_changes;
    changes ? add_mean_change(places_, nearest, last_frame_, pixel_bits_, mean_)
            : mean_reply(places_, nearest, mean_);
    const std::size_t frames = (changes ? 2 : 1) * nearest.size();
    cycles += read_out(reply_bank_, frames);
    frames_averaged_ += frames;
    return with_finding({Mode::recall, Content::frame, answers_.intern_temporary(mean_)}, finding_.winner);
  }
  const AlignerAnswer reply = answers ? places_.replies[finding_.winner] : AlignerAnswer{};
  if (reply.source == Source::frames) {
    cycles += read_out(reply_bank_);
  } else if (reply.source == Source::labels || labelled_) {
    cycles += read_out(label_bank_);
  }
  return with_finding(answer_with(reply), finding_.winner);
}

Token Aligner::recall(Cycles& cycles) {
  Place winner = no_place;
  if (has_cue()) {
    cycles += ranking_cycles();
    cue_->alignment();
    rank();
    winner = finding_.winner;
  }
  const Cycles sweep =
      winner != no_place && accepts() ? track_.start_at(cue_->alignment().leaders()) : track_.move_on();
  // A track of several lanes is pipelined.
  cycles += sweep + Cycles{sweep.count > 0 && track_.lanes() > 1 ? 1U : 0U};

  const std::span<const Place> candidates = track_.candidates().listed();
  if (candidates.empty()) return with_finding({Mode::recall, Content::unknown}, winner);
  const auto differ = [&](Place a, Place b) { return places_.replies[a] != places_.replies[b]; };
  if (std::ranges::adjacent_find(candidates, differ) != candidates.end())
    return with_finding({Mode::recall, Content::ambiguous}, candidates.back());
  const AlignerAnswer reply = places_.replies[candidates.back()];
  const Token answer = answer_with(reply);
  if (answer.is_frame()) cycles += read_out(reply.source == Source::frames ? reply_bank_ : label_bank_);
  return with_finding(answer, candidates.back());
}

Token Aligner::answer_with(AlignerAnswer reply) const {
  if (reply.source == Source::none) return {Mode::recall, Content::unknown};
  if (reply.source == Source::end) return {Mode::recall, Content::end};
  if (reply.source == Source::frames) return {Mode::recall, Content::frame, places_.frames[reply.slot]};
  return {.mode = Mode::recall,
          .content = Content::frame,
          .frame = places_.labels[reply.slot],
          .label = static_cast<LabelNumber>(std::min<Slot>(reply.slot, no_label))};
}

Token Aligner::with_finding(Token answer, Place place) const {
  if (place == no_place) return answer;
  answer.place = place;
  answer.novelty = finding_.novelty;
  answer.best = finding_.best;
  if (finding_.rival < places_.ceiling) answer.runner_up = finding_.rival;
  return answer;
}

std::vector<LabelScore> Aligner::scores() {
  std::vector<LabelScore> scores;
  if (!has_cue()) return scores;
  for (const double score : cue_->label_scores())
    scores.push_back({places_.labels[static_cast<Slot>(scores.size())], score});
  return scores;
}

Forecasts Aligner::forecasts() const {
  if (settings_.forecast == 0 || places_.labels.size() > 0) return Forecasts::never;
  // A cue that is matched by its slopes alone may be far from the values that a recall would give.
  return settings_.level == 0 ? Forecasts::always : Forecasts::where_recall_stops;
}

std::string Aligner::why_declined() const {
  if (saturated_ > declined_ && cost_bits_.count < most_cost_bits) {
    return fmt::format("their costs do not fit in {} bits. Raise `cost_bits`, or lower `weight_bits`.",
                       cost_bits_.count);
  }
  if (saturated_ > declined_) return "no learned place is within their reach. Lower `edge` and `warp`.";
  if (declined_ == 0) return "";
  const bool given = given_.has(&AlignerSettings::limit);
  const char* rate = labelled_ ? "false_accepts" : "false_recalls";
  return fmt::format(
      "they fit no stored place well enough. If they should be known, learn more like them, or raise `{}`.{}",
      given ? "limit" : rate, labelled_ ? "" : " `predict` declines nothing.");
}

Statistics Aligner::statistics() const {
  Statistics statistics = AligningComparator::statistics();
  statistics.emplace("declined", declined_);
  return statistics;
}

std::vector<std::string> Aligner::warnings() const {
  std::vector<std::string> warnings = AligningComparator::warnings();
  if (labelled_ && labels_.frames().size() == 1 && request_.false_accepts < 1 &&
      !given_.has(&AlignerSettings::limit)) {
    warnings.emplace_back(
        "`false_accepts` needs two classes to be fitted, so only exact cues are accepted; set `limit` "
        "instead");
  }
  return warnings;
}

void Aligner::list_frames(HeldFrames& held) const {
  AligningComparator::list_frames(held);
  if (cue_) cue_->list_frames(held);
}

Reals Aligner::conditions() const {
  return {request_.false_accepts, request_.false_recalls, static_cast<double>(places_.bits.count),
          static_cast<double>(cost_bits_.count)};
}

State Aligner::save() const {
  State state = AligningComparator::save();
  state.arrays.insert({{"fitted_places", Wholes{fitted_places_}}, {"fitted_for", conditions()}});
  return state;
}

void Aligner::load(const State& state) {
  AligningComparator::load(state);
  if (std::ranges::count(places_.replies, Source::frames, &AlignerAnswer::source) > 0) reply_bank_.load_all();
  bank_missed_frames_ = reply_bank_.size() < places_.frames.size();
  fitted_places_ = state.whole("fitted_places", places_.size());
  labelled_ = places_.are_labelled();
  if (given_.over(settings_) == settings_ && state.get<Reals>("fitted_for") == conditions()) return;
  settings_ = given_.over(settings_);
  if (places_.size() > 0) refit();
}

}  // namespace tapline
