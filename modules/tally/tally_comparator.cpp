#include "modules/tally/tally_comparator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "modules/parts/frame_port.hpp"

namespace tapline::tally {
namespace {

/// A byte numbers the tables: two for each network, the comparator's and a detector's.
constexpr std::size_t most_networks = 127;

}  // namespace

TallyComparator::TallyComparator(const Setup& setup)
    : label_frames_(*setup.ports.at("us").frames), capacity_(setup.parameters.whole("label_capacity")) {}

void TallyComparator::connect(const Drivers& drivers) {
  if (drivers.at("in").size() > most_networks)
    throw InputError(fmt::format("it has more than the limit of {} networks", most_networks));
  for (Behaviour* driver : drivers.at("in")) {
    auto* network = dynamic_cast<CompetitiveNetwork*>(driver);
    if (network == nullptr) throw InputError("each of its inputs must come from a competitive_network");
    network->join(networks_.size(), classes_to_build());
    networks_.push_back(network);
    most_votes_ += most_votes(network->request().groups, network->request().vote_bits);
  }
}

void TallyComparator::take(std::size_t input, Mode mode, Cycles now) {
  CompetitiveNetwork& network = *networks_[input];
  const Cycles start = now - network.latest_cycles();
  if (answers_taken_++ > 0 && start != networks_start_) starts_unevenly_ = true;
  networks_start_ = start;
  if (input == 0) {
    mode_ = mode;
    frame_ = network.frame();
    if (mode == Mode::prime && frame_ != no_frame) first_sample_ = network.first_sample();
  }
  if (mode == Mode::recall && network.frame() != no_frame) take_votes(network);
}

Cycles TallyComparator::decide(const Token& us) {
  // One to begin, one to finish, one to take in the last votes, and one for each level of adders.
  const Cycles overhead{3 + tree_levels()};
  answers_taken_ = 0;
  answer_ = {mode_};
  if (mode_ == Mode::clear) table_.clear_upload();
  if (mode_ == Mode::learn && frame_ != no_frame) learn(us);
  return overhead + respond();
}

void TallyComparator::learn(const Token& us) {
  is_fitted_ = false;
  std::uint64_t& number = lesson_classes_.emplace_back(0);
  if (!us.is_frame()) return;
  if (us.frame == frame_ && &label_frames_ == &networks_.front()->request().lessons.store) {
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

std::vector<Example> TallyComparator::examples() const {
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

bool TallyComparator::needs_fit(std::size_t columns) {
  const auto has_columns = [=](const CompetitiveNetwork* network) { return network->columns() == columns; };
  State::require(std::ranges::all_of(networks_, has_columns));
  return !std::exchange(is_fitted_, true);
}

FitRequest TallyComparator::request(std::span<const Example> examples) const {
  FitRequest request{{}, examples, learned_labels_.size()};
  for (const CompetitiveNetwork* network : networks_) request.networks.push_back(network->request());
  return request;
}

void TallyComparator::install_networks(const FittedTally& fitted, std::size_t columns) {
  for (std::size_t number = 0; number < networks_.size(); ++number)
    networks_[number]->install(fitted.networks[number], columns);
}

std::vector<std::string> TallyComparator::warnings() const {
  if (refused_ == 0) return {};
  return {fmt::format("full, so it refused {} frames of further classes", refused_)};
}

std::uint64_t TallyComparator::rounds() const {
  std::uint64_t most = 0;
  for (const CompetitiveNetwork* network : networks_) most = std::max(most, network->request().groups);
  return most;
}

Hardware TallyComparator::collector_hardware(std::uint64_t sums) const {
  const std::uint64_t inputs = networks_.size();
  Hardware parts{.registers = {{"network votes", inputs * (vote_wire_bits + Bits{2})}},
                 .parameters = {{"INPUTS", inputs}}};
  for (std::uint64_t level = 1, below = inputs; below > 1; ++level, below = ceil_div(below, 2)) {
    const Bits sum = vote_wire_bits + Bits{level};
    parts += {.registers = {{"vote sums", ceil_div(below, 2) * sum}},
              .lanes = {{"vote sums", Operation::add, below / 2, sum, below / 2 * sums}}};
  }
  if (starts_unevenly_)
    parts.lacks = "networks that start on different edges; give all their lines one input";
  return parts;
}

State TallyComparator::saved_lessons(const Reals& conditions) const {
  State state{{{"labels", FrameList{label_frames_.pixels(), learned_labels_}},
               {"lesson_classes", lesson_classes_},
               {"fitted_for", is_fitted_ ? conditions : Reals{}}}};
  table_.save(state);
  return state;
}

void TallyComparator::load_lessons(const State& state, const Reals& conditions) {
  const auto& learned = state.get<FrameList>("labels");
  require_room(learned.frames.size(), capacity_, "label_capacity");
  learned_labels_ = learned.frames;
  for (const FrameId frame : learned_labels_) class_of_.emplace(frame, class_of_.size());
  lesson_classes_ = state.get<Wholes>("lesson_classes");
  table_.load(state);
  State::require(learned.pixels == label_frames_.pixels() && class_of_.size() == learned_labels_.size() &&
                 !class_of_.contains(no_frame));
  State::require(
      std::ranges::all_of(lesson_classes_, [&](std::uint64_t number) { return number <= class_of_.size(); }));
  is_fitted_ = state.get<Reals>("fitted_for") == conditions;
}

Preload TallyComparator::preload(const State& state, const Capacity& /*upstream*/) const {
  Preload preload{.parameters = {{"LOADED", 1}}};
  table_.preload(state, preload);
  return preload;
}

void TallyComparator::list_frames(HeldFrames& held) const {
  held.add(learned_labels_);
  held.add(frame_);
}

}  // namespace tapline::tally
