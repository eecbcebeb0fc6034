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
    : TallyComparator(setup),
      out_(setup.ports.at("out")),
      false_accepts_(setup.parameters.real("false_accepts")),
      horizon_(setup.parameters.whole("horizon")) {}

void AddingComparator::connect(const Drivers& drivers) {
  TallyComparator::connect(drivers);
  install({});
}

void AddingComparator::take_votes(CompetitiveNetwork& network) {
  if (out_.is_read() || frames_ + 1 == horizon_) network.move_votes_to(totals_);
}

Cycles AddingComparator::respond() {
  if (answer_.mode == Mode::clear) restart();
  if (answer_.mode == Mode::prime && frame_ != no_frame && table_.receive(first_sample_))
    std::ranges::fill(labels_, no_frame);
  if (answer_.mode != Mode::recall) return {};

  Cycles cycles;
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
  answer_ = out_.is_read() && frames_ > 0 ? verdict() : Token{Mode::recall, Content::unknown};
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

void AddingComparator::move_all_votes() {
  for (CompetitiveNetwork* network : networks_) network->move_votes_to(totals_);
}

void AddingComparator::add_biases() {
  const auto frames = static_cast<std::int64_t>(std::exchange(unbiased_frames_, 0));
  for (std::size_t row = 0; row < totals_.size(); ++row) totals_[row] += frames * bias(row);
}

Token AddingComparator::verdict() {
  if (frame_ == no_frame) move_all_votes();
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
  answer.label = static_cast<LabelNumber>(winner);
  answer.best = as_score(totals[winner]);
  answer.runner_up = runner_up ? as_score(*runner_up) : no_score;
  return answer;
}

std::vector<LabelScore> AddingComparator::scores() {
  if (frames_ == 0) return {};
  move_all_votes();
  add_biases();
  const double full = static_cast<double>(frames_) * static_cast<double>(full_score_);
  std::vector<LabelScore> all;
  for (std::size_t number = 0; number < classes(); ++number) {
    if (is_real(number)) all.push_back({label(number), static_cast<double>(totals_[number]) / full});
  }
  return all;
}

void AddingComparator::fit() {
  if (!needs_fit(classes())) return;
  const std::vector<Example> learned = examples();
  if (learned.empty()) return;
  FitRequest wanted = request(learned);
  wanted.false_accepts = false_accepts_;
  const FittedTally fitted = cannot_decline() ? without_votes(wanted) : fit_tally(wanted);
  install_networks(fitted, classes_to_build());
  install(fitted);
}

void AddingComparator::install(const FittedTally& fitted) {
  const std::size_t classes = classes_to_build();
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
  std::vector<std::string> all = TallyComparator::warnings();
  if (cannot_decline()) all.push_back("it declines everything, since " + why_declined());
  return all;
}

Statistics AddingComparator::statistics() const {
  return {{"labels", learned_labels_.size()}, {"full_score", static_cast<std::uint64_t>(full_score_)}};
}

Hardware AddingComparator::hardware(const Capacity& /*upstream*/) const {
  const Bits gain{std::uint64_t{1} + std::bit_width(static_cast<std::uint64_t>(most_in_a_step()))};
  const Bits total = gain + address_bits(horizon_);
  const std::uint64_t rows = frames_added_ * totals_.size();
  const std::uint64_t additions = frames_added_ * rounds() * classes() + rows;
  Hardware parts{.rams = {{"totals", totals_.size(), total, additions * total, additions * total}},
                 .registers = {{"totals", 2 * total + gain},
                               {"class counters",
                                2 * address_bits(totals_.size()) + address_bits(table_.words().size()) +
                                    address_bits(horizon_) + counter_bits(out_.frames->pixels())}},
                 .lanes = {{"totals", Operation::add, 1, total, additions},
                           {"totals", Operation::compare, 1, total, rows},
                           {"totals", Operation::select, 2, total}},
                 .capacity = {.labels = classes()},
                 .parameters = {{"CLASSES", classes()},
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
  parts += collector_hardware(additions - rows);
  return parts += table_.hardware(rows * bias_bytes + answers_ * out_.frames->pixels());
}

State AddingComparator::save() const {
  State state = saved_lessons(conditions());
  state.arrays["full_score"] = Wholes{static_cast<std::uint64_t>(full_score_)};
  return state;
}

void AddingComparator::load(const State& state) {
  load_lessons(state, conditions());
  full_score_ = static_cast<std::int64_t>(state.whole("full_score", static_cast<std::uint64_t>(most_votes_)));
  const std::size_t class_bytes = out_.frames->pixels() + bias_bytes;
  const std::size_t saved = table_.words().size() / class_bytes;
  State::require(saved > 0 && table_.words().size() == saved * class_bytes + bias_bytes && full_score_ > 0);
  labels_.assign(saved, no_frame);
  totals_.assign(saved + 1, 0);
}

}  // namespace tapline::tally
