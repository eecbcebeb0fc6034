#include "modules/tally/window_comparator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "modules/parts/frame_port.hpp"
#include "modules/tally/stream_fitting.hpp"

namespace tapline::tally {
namespace {

constexpr Bits total_bits{8 * bias_bytes};
/// Besides one for each step of a part: four to read a bias, and one each to add the last vote, to compare
/// and to keep the better class.
constexpr Cycles class_overhead{7};
/// A class that has not been learned stays below any that has.
constexpr std::int64_t spare_bias = -2 * most_window_bias;

}  // namespace

WindowComparator::WindowComparator(const Setup& setup)
    : TallyComparator(setup),
      given_steps_(setup.parameters.whole("window")),
      given_parts_(setup.parameters.whole("parts")) {}

void WindowComparator::connect(const Drivers& drivers) {
  TallyComparator::connect(drivers);
  install({});
}

Cycles WindowComparator::respond() {
  if (answer_.mode == Mode::clear) restart();
  if (frame_ == no_frame) return {};
  if (answer_.mode == Mode::prime) {
    if (table_.receive(first_sample_)) biases_.clear();
    answer_.label = 0;
    answer_.best = first_sample_;
  }
  if (answer_.mode != Mode::recall) return {};
  const Scored best = best_class();
  answer_.label = best.label;
  answer_.best = best.score;
  ++frames_scored_;
  return label_capacity() * (class_overhead + Cycles{window_.part_steps});
}

Scored WindowComparator::best_class() {
  while (biases_.size() < totals_.size()) {
    const auto bytes = table_.words().subspan(biases_.size() * bias_bytes, bias_bytes);
    biases_.push_back(signed_value(number_in(bytes), total_bits));
  }
  Scored best;
  for (std::size_t label = 0; label < totals_.size(); ++label) {
    const auto score =
        static_cast<std::int32_t>(biases_[label] + totals_[label].add(&votes_[label * window_.parts]));
    if (label == 0 || score > best.score) best = {static_cast<LabelNumber>(label), score};
  }
  std::ranges::fill(votes_, 0);
  return best;
}

void WindowComparator::restart() {
  votes_.assign(VoteTable::stride(columns()), 0);
  totals_.assign(label_capacity(), VoteWindow{window_});
  biases_.clear();
}

bool WindowComparator::can_hold(Window window) const {
  return static_cast<std::int64_t>(window.steps()) * most_votes_ <= most_window_votes;
}

void WindowComparator::fit() {
  if (!needs_fit(columns())) return;
  const std::vector<Example> events = examples();
  if (events.empty()) return;
  const Window window = fitted_window(events, given_steps_, given_parts_);
  if (!can_hold(window)) {
    throw InputError(
        fmt::format("the votes of a window of {} steps could overflow a score; lower the "
                    "comparator's `window`, or the networks' `groups` or `vote_bits`",
                    window.steps()));
  }
  FittedStream fitted = fit_stream(request(events), window);
  window_ = window;
  install(fitted.tally.biases);
  install_networks(fitted.tally, columns());
  rehearsal_ = {learned_labels_, label_capacity(), static_cast<std::int32_t>(fitted.tally.full_score),
                std::move(fitted.rehearsed)};
  for (const Example& event : events)
    rehearsal_.occurrences.push_back({event.first, event.end - 1, static_cast<LabelNumber>(event.label)});
  ++fits_;
}

Rehearsal WindowComparator::rehearse() { return rehearsal_; }

void WindowComparator::install(std::span<const std::int64_t> biases) {
  std::vector<std::uint8_t> words;
  for (std::size_t label = 0; label < classes_to_build(); ++label) {
    const std::int64_t bias = label < biases.size() ? biases[label] : spare_bias;
    append_bytes(words, static_cast<std::uint64_t>(bias), bias_bytes);
  }
  table_.assign(std::move(words));
  restart();
}

Statistics WindowComparator::statistics() const {
  return {{"labels", learned_labels_.size()}, {"window", window_.steps()}, {"parts", window_.parts}};
}

Hardware WindowComparator::hardware(const Capacity& /*upstream*/) const {
  const std::uint64_t classes = label_capacity();
  const auto most_in_a_slot = static_cast<std::uint64_t>(most_votes_) * window_.parts;
  const Bits slot{std::uint64_t{1} + std::bit_width(most_in_a_slot)};
  const std::uint64_t slots = classes * window_.steps();
  const Bits address = address_bits(slots);
  const Bits label = address_bits(classes);
  const std::uint64_t votes = frames_scored_ * rounds() * columns();
  const std::uint64_t summed = frames_scored_ * classes * window_.part_steps;
  const Bits counters = counter_bits(window_.parts) + counter_bits(classes) +
                        address_bits(classes * bias_bytes) +
                        2 * address_bits(window_.part_steps + class_overhead.count);
  Hardware parts{.rams = {{"ring", slots, slot, (votes + summed) * slot, votes * slot}},
                 .registers = {{"ring pointers", 4 * address},
                               {"slot", 2 * slot},
                               {"scores", 2 * total_bits + label},
                               {"window counters", counters}},
                 .lanes = {{"ring pointers", Operation::add, 4, address, votes + summed},
                           {"ring pointers", Operation::compare, 2, address},
                           {"ring pointers", Operation::select, 4, address},
                           {"slot", Operation::add, 1, slot, votes},
                           {"scores", Operation::add, 1, total_bits, summed},
                           {"scores", Operation::compare, 1, total_bits, frames_scored_ * classes},
                           {"scores", Operation::select, 1, total_bits}},
                 .capacity = {.labels = classes},
                 .parameters = {{"CLASSES", classes},
                                {"PARTS", window_.parts},
                                {"PART_STEPS", window_.part_steps},
                                {"SLOT_BITS", slot.count}},
                 .paths = {{"score", 3, static_cast<double>(total_bits.count)}}};
  parts += collector_hardware(votes);
  return parts += table_.hardware(frames_scored_ * classes * bias_bytes);
}

Reals WindowComparator::conditions() const {
  return {static_cast<double>(capacity_), static_cast<double>(given_steps_),
          static_cast<double>(given_parts_)};
}

State WindowComparator::save() const {
  State state = saved_lessons(conditions());
  state.arrays["parts"] = Wholes{window_.parts};
  state.arrays["part_steps"] = Wholes{window_.part_steps};
  return state;
}

void WindowComparator::load(const State& state) {
  load_lessons(state, conditions());
  window_ = {state.whole("parts", most_parts), state.whole("part_steps", longest_window)};
  State::require(window_.steps() > 0 && window_.steps() <= longest_window && can_hold(window_));
  State::require(table_.words().size() % bias_bytes == 0 && label_capacity() > 0 &&
                 label_capacity() <= most_classes);
  restart();
}

}  // namespace tapline::tally
