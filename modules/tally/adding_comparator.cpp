#include "modules/tally/adding_comparator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>
#include <utility>

#include "modules/parts/frame_port.hpp"

namespace tapline::tally {
namespace {

/// A byte numbers the tables: two for each network, and the comparator's.
constexpr std::size_t most_networks = 127;
/// A row takes four cycles to read its bias, and one each to finish that, to add and to compare.
constexpr Cycles row_cycles{7};

std::int32_t as_score(std::int64_t total) {
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  return static_cast<std::int32_t>(std::clamp(total, -most, most));
}

FittedTally without_votes(const FitRequest& request) {
  FittedTally blank;
  for (const NetworkRequest& network : request.networks)
    blank.networks.push_back({network.delay.value_or(Steps{1}), std::vector<Group>(network.groups)});
  return blank;
}

}  // namespace

AddingComparator::AddingComparator(const Setup& setup)
    : out_(setup.ports.at("out")),
      false_accepts_(setup.parameters.real("false_accepts")),
      capacity_(setup.parameters.whole("label_capacity")),
      horizon_(setup.parameters.whole("horizon")) {}

void AddingComparator::connect(const Drivers& drivers) {
  if (drivers.at("in").size() > most_networks)
    throw InputError(fmt::format("it has more than the limit of {} networks", most_networks));
  const std::size_t classes = std::max<std::size_t>(capacity_, 1);
  for (Behaviour* driver : drivers.at("in")) {
    auto* network = dynamic_cast<CompetitiveNetwork*>(driver);
    if (network == nullptr) throw InputError("each of its inputs must come from a competitive_network");
    network->join(networks_.size(), classes);
    networks_.push_back(network);
    most_votes_ += most_votes(network->request().groups, network->request().vote_bits);
  }
  install({}, classes);
}

void AddingComparator::take(std::size_t input, Mode mode) {
  CompetitiveNetwork& network = *networks_[input];
  if (input == 0) {
    mode_ = mode;
    frame_ = network.frame();
    if (mode == Mode::prime && frame_ != no_frame) first_sample_ = network.first_sample();
  }
  if (mode == Mode::recall && (out_.is_read() || frames_ + 1 == horizon_)) network.move_votes_to(totals_);
}

Cycles AddingComparator::decide(const Token& us) {
  Cycles cycles{2};
  answer_ = {mode_};
  if (mode_ == Mode::clear) {
    restart();
    table_.clear_upload();
  } else if (mode_ == Mode::learn && frame_ != no_frame) {
    learn(us);
  } else if (mode_ == Mode::prime && frame_ != no_frame) {
    if (table_.receive(first_sample_)) std::ranges::fill(labels_, no_frame);
  }
  if (mode_ != Mode::recall) return cycles;

  if (frame_ != no_frame) {
    cycles += totals_.size() * row_cycles;
    ++frames_added_;
    ++unbiased_frames_;
    if (++frames_ == horizon_) {
      add_biases();
      for (std::int64_t& total : totals_) total >>= 1;
      frames_ = ceil_div(horizon_, 2);
    }
  }
  ++answers_;
  answer_ = out_.is_read() && frames_ > 0 ? verdict() : Token{mode_, Content::unknown};
  // A declined answer takes as long as any other.
  return cycles + Cycles{out_.frames->pixels()};
}

void AddingComparator::restart() {
  std::ranges::fill(totals_, 0);
  frames_ = unbiased_frames_ = 0;
}

std::int64_t AddingComparator::bias(std::size_t row) const {
  const auto bytes = table_.words().subspan(classes() * out_.frames->pixels() + row * bias_bytes, bias_bytes);
  return signed_value(number_in(bytes), Bits{8 * bias_bytes});
}

FrameId AddingComparator::label(std::size_t number) {
  const std::size_t pixels = out_.frames->pixels();
  if (labels_[number] == no_frame)
    labels_[number] = out_.frames->intern(table_.words().subspan(number * pixels, pixels));
  return labels_[number];
}

void AddingComparator::add_biases() {
  const auto frames = static_cast<std::int64_t>(std::exchange(unbiased_frames_, 0));
  for (std::size_t row = 0; row < totals_.size(); ++row) totals_[row] += frames * bias(row);
}

Token AddingComparator::verdict() {
  add_biases();
  const std::span<const std::int64_t> totals = std::span{totals_}.first(classes());
  const auto winner = static_cast<std::size_t>(std::ranges::max_element(totals) - totals.begin());
  std::optional<std::int64_t> runner_up;
  for (std::size_t rival = 0; rival < totals.size(); ++rival) {
    if (rival != winner) runner_up = std::max(runner_up.value_or(totals[rival]), totals[rival]);
  }
  const std::int64_t margin = totals[winner] - runner_up.value_or(totals[winner]);
  Token answer{Mode::recall, Content::unknown};
  if (is_real(winner) && (!declines() || margin >= totals_.back()))
    answer = {Mode::recall, Content::frame, label(winner)};
  answer.best = as_score(totals[winner]);
  answer.runner_up = runner_up ? as_score(*runner_up) : no_score;
  return answer;
}

std::vector<LabelScore> AddingComparator::scores() {
  if (frames_ == 0) return {};
  for (CompetitiveNetwork* network : networks_) network->move_votes_to(totals_);
  add_biases();
  const double full = static_cast<double>(frames_) * static_cast<double>(full_score_);
  std::vector<LabelScore> all;
  for (std::size_t number = 0; number < classes(); ++number) {
    if (is_real(number)) all.push_back({label(number), static_cast<double>(totals_[number]) / full});
  }
  return all;
}

void AddingComparator::learn(const Token& us) {
  is_fitted_ = false;
  std::uint64_t& number = lesson_classes_.emplace_back(0);
  if (!us.is_frame()) return;
  if (us.frame == frame_ && out_.frames == &networks_.front()->request().lessons.store) {
    throw InputError(
        "a tally learns only recordings that have labels; to forecast or replay a sequence, use the topology "
        "`aligner`");
  }
  if (!class_of_.contains(us.frame)) {
    if (learned_labels_.size() == most_classes)
      throw InputError(
          fmt::format("there are more than the limit of {} classes; use `aligner`", most_classes));
    if (learned_labels_.size() == capacity_ && capacity_ > 0) {
      ++refused_;
      return;
    }
    class_of_.emplace(us.frame, learned_labels_.size());
    learned_labels_.push_back(us.frame);
  }
  number = class_of_.at(us.frame) + 1;
}

std::vector<Example> AddingComparator::examples() const {
  const Lessons& lessons = networks_.front()->request().lessons;
  for (const CompetitiveNetwork* network : networks_) {
    const Lessons& own = network->request().lessons;
    if (own.frames.size() != lesson_classes_.size() || own.starts != lessons.starts)
      throw InputError(
          "a comparator's networks did not learn in the same steps; give all their lines one input");
  }
  std::vector<Example> all;
  for (std::size_t recording = 0; recording < lessons.starts.size(); ++recording) {
    const std::size_t start = lessons.starts[recording];
    const std::size_t end =
        recording + 1 < lessons.starts.size() ? lessons.starts[recording + 1] : lessons.frames.size();
    for (std::size_t frame = start; frame < end; ++frame) {
      const std::uint64_t number = lesson_classes_[frame];
      if (number == 0) continue;
      if (frame == start || number != lesson_classes_[frame - 1])
        all.push_back({start, frame, frame, number - 1});
      ++all.back().end;
    }
  }
  return all;
}

void AddingComparator::fit() {
  const auto has_these_classes = [this](const auto* network) { return network->classes() == classes(); };
  State::require(std::ranges::all_of(networks_, has_these_classes));
  if (std::exchange(is_fitted_, true)) return;
  const std::vector<Example> learned = examples();
  if (learned.empty()) return;
  FitRequest request{{}, learned, learned_labels_.size(), false_accepts_};
  for (const CompetitiveNetwork* network : networks_) request.networks.push_back(network->request());
  const FittedTally fitted = cannot_decline() ? without_votes(request) : fit_tally(request);
  const std::size_t built = std::max(capacity_, learned_labels_.size());
  for (std::size_t number = 0; number < networks_.size(); ++number)
    networks_[number]->install(fitted.networks[number], built);
  install(fitted, built);
}

void AddingComparator::install(const FittedTally& fitted, std::size_t classes) {
  std::vector<std::uint8_t> words;
  for (std::size_t number = 0; number < fitted.biases.size(); ++number) {
    const Pixels pixels = (*out_.frames)[learned_labels_[number]];
    words.insert(words.end(), pixels.begin(), pixels.end());
  }
  words.resize(classes * out_.frames->pixels());
  // A real class's total then lies strictly between the two extremes, so a spare class never wins.
  const std::int64_t most = most_in_a_step();
  const std::int64_t most_bias = most - most_votes_ - 1;
  const auto append = [&](std::int64_t value) {
    append_bytes(words, static_cast<std::uint64_t>(value), bias_bytes);
  };
  for (std::size_t number = 0; number < classes; ++number)
    append(number < fitted.biases.size() ? std::clamp(fitted.biases[number], -most_bias, most_bias) : -most);
  append(fitted.biases.empty() ? most : std::min(fitted.least_margin, most));
  table_.assign(std::move(words));
  full_score_ = fitted.full_score;
  labels_.assign(classes, no_frame);
  totals_.resize(classes + 1);
  restart();
}

bool AddingComparator::cannot_decline() const {
  return declines() && !learned_labels_.empty() && learned_labels_.size() < classes_to_decline;
}

std::string AddingComparator::why_declined() const {
  if (cannot_decline()) {
    return fmt::format(
        "`false_accepts` needs {} classes to be fitted. Learn examples of other things as a class of their "
        "own, and "
        "leave it at 1.",
        classes_to_decline);
  }
  if (!declines()) return "";
  return "no class led the others as far as `false_accepts` demands. Raise that, or learn more examples of "
         "each "
         "class.";
}

std::vector<std::string> AddingComparator::warnings() const {
  std::vector<std::string> all;
  if (cannot_decline()) all.push_back("it declines everything, since " + why_declined());
  if (refused_ > 0) all.push_back(fmt::format("full, so it refused {} frames of further classes", refused_));
  return all;
}

Statistics AddingComparator::statistics() const {
  return {{"labels", learned_labels_.size()}, {"full_score", static_cast<std::uint64_t>(full_score_)}};
}

Hardware AddingComparator::hardware(const Capacity& /*upstream*/) const {
  const Bits gain{std::uint64_t{1} + std::bit_width(static_cast<std::uint64_t>(most_in_a_step()))};
  const Bits total = gain + address_bits(horizon_);
  const Bits vote_sum = vote_wire_bits + counter_bits(networks_.size());
  std::uint64_t rounds = 0;
  for (const CompetitiveNetwork* network : networks_) rounds = std::max(rounds, network->request().groups);
  const std::uint64_t rows = frames_added_ * totals_.size();
  const std::uint64_t additions = frames_added_ * rounds * classes() + rows;
  Hardware parts{.rams = {{"totals", totals_.size(), total, additions * total, additions * total}},
                 .registers = {{"totals", 2 * total + gain},
                               {"class counters",
                                2 * address_bits(totals_.size()) + address_bits(table_.words().size()) +
                                    address_bits(horizon_) + counter_bits(out_.frames->pixels())}},
                 .lanes = {{"network votes", Operation::add, networks_.size() - 1, vote_sum,
                            (networks_.size() - 1) * (additions - rows)},
                           {"totals", Operation::add, 1, total, additions},
                           {"totals", Operation::compare, 1, total, rows},
                           {"totals", Operation::select, 2, total}},
                 .capacity = {.labels = classes()},
                 .parameters = {{"INPUTS", networks_.size()},
                                {"CLASSES", classes()},
                                {"LABEL_BYTES", out_.frames->pixels()},
                                {"HORIZON", horizon_},
                                {"DECLINES", declines() ? 1 : 0},
                                {"GAIN_BITS", gain.count},
                                {"TOTAL_BITS", total.count}},
                 .paths = {{"total", 3, static_cast<double>(total.count)}}};
  if (declines()) {
    parts += {.registers = {{"totals", 2 * total}},
              .lanes = {{"totals", Operation::add, 1, total, frames_added_},
                        {"totals", Operation::compare, 2, total, rows},
                        {"totals", Operation::select, 1, total}}};
  }
  if (starts_unevenly_)
    parts.lacks = "networks that start on different edges; give all their lines one input";
  return parts += table_.hardware(rows * bias_bytes + answers_ * out_.frames->pixels());
}

State AddingComparator::save() const {
  State state{{{"labels", FrameList{out_.frames->pixels(), learned_labels_}},
               {"lesson_classes", lesson_classes_},
               {"full_score", Wholes{static_cast<std::uint64_t>(full_score_)}},
               {"fitted_for", is_fitted_ ? conditions() : Reals{}}}};
  table_.save(state);
  return state;
}

void AddingComparator::load(const State& state) {
  const std::size_t pixels = out_.frames->pixels();
  const auto& learned = state.get<FrameList>("labels");
  require_room(learned.frames.size(), capacity_, "label_capacity");
  learned_labels_ = learned.frames;
  for (const FrameId frame : learned_labels_) class_of_.emplace(frame, class_of_.size());
  lesson_classes_ = state.get<Wholes>("lesson_classes");
  full_score_ = static_cast<std::int64_t>(state.whole("full_score", static_cast<std::uint64_t>(most_votes_)));
  table_.load(state);
  const std::size_t saved = table_.words().size() / (pixels + bias_bytes);
  State::require(saved > 0 && table_.words().size() == saved * (pixels + bias_bytes) + bias_bytes &&
                 full_score_ > 0);
  State::require(learned.pixels == pixels && class_of_.size() == learned_labels_.size() &&
                 !class_of_.contains(no_frame));
  State::require(
      std::ranges::all_of(lesson_classes_, [&](std::uint64_t number) { return number <= class_of_.size(); }));
  labels_.assign(saved, no_frame);
  totals_.assign(saved + 1, 0);
  is_fitted_ = state.get<Reals>("fitted_for") == conditions();
}

Preload AddingComparator::preload(const State& state, const Capacity& /*upstream*/) const {
  Preload preload{.parameters = {{"LOADED", 1}}};
  table_.preload(state, preload);
  return preload;
}

void AddingComparator::list_frames(HeldFrames& held) const {
  held.add(learned_labels_);
  held.add(frame_);
}

}  // namespace tapline::tally
