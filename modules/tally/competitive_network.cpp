#include "modules/tally/competitive_network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <utility>

#include "modules/kernel/stage.hpp"
#include "modules/parts/frame_port.hpp"

namespace tapline {
namespace tally {
namespace {

// An input takes two cycles for its address, two for its samples and one to subtract them. A neuron takes one
// to start, one for each input and one to compare.
constexpr Cycles gathering{5 * group_inputs};
constexpr Cycles scoring{group_neurons * (group_inputs + 2)};

}  // namespace

CompetitiveNetwork::CompetitiveNetwork(const Setup& setup)
    : groups_(setup.parameters.whole("groups")),
      vote_bits_(setup.parameters.whole("vote_bits")),
      seed_(setup.seed),
      votes_("votes", vote_bits_) {
  neurons_.assign(std::vector<std::uint8_t>(groups_ * group_bytes));
  join(0, 1);
}

void CompetitiveNetwork::connect(const Drivers& drivers) {
  line_ = dynamic_cast<TappedLine*>(drivers.at("in").front());
  if (line_ == nullptr) throw InputError("its input must come straight from a tapped_line");
  if (line_->frames().pixels() > most_channels) {
    throw InputError(
        fmt::format("frames of {} values are past its limit of {}; use smaller frames, or `aligner`",
                    line_->frames().pixels(), most_channels));
  }
  line_->add_network();
  lessons_.emplace(Lessons{line_->frames()});
  restart(line_->delay());
}

void CompetitiveNetwork::join(std::size_t number, std::size_t columns) {
  number_ = number;
  columns_ = columns;
  neurons_.set_number(static_cast<std::uint8_t>(2 * number + 1));
  votes_.set_number(static_cast<std::uint8_t>(2 * number + 2));
  votes_.assign(std::vector<std::uint8_t>(groups_ * columns * group_rows));
  is_decoded_ = false;
}

void CompetitiveNetwork::install(const FittedNetwork& fitted, std::size_t columns) {
  columns_ = columns;
  neurons_.assign(encode_groups(fitted.groups, line_->frames().pixels()));
  std::vector<std::uint8_t> words(groups_ * columns * group_rows);
  for (std::size_t column = 0; column < fitted.votes.size(); ++column) {
    for (std::size_t row = 0; row < groups_ * group_rows; ++row) {
      words[(row / group_rows * columns + column) * group_rows + row % group_rows] =
          static_cast<std::uint8_t>(fitted.votes[column][row]);
    }
  }
  votes_.assign(std::move(words));
  restart(fitted.delay);
}

void CompetitiveNetwork::restart(Steps delay) {
  line_->set_delay(delay);
  counter_.emplace(line_->frames().pixels(), delay, std::span<const Group>{});
  is_decoded_ = false;
}

void CompetitiveNetwork::decode() {
  counter_->set_groups(decode_groups(neurons_.words(), line_->frames().pixels()));
  column_votes_.clear();
  vote_table_.reset();
  for (std::size_t column = 0; column < columns_; ++column) {
    for (std::size_t group = 0; group < groups_; ++group) {
      for (const std::uint8_t word :
           votes_.words().subspan((group * columns_ + column) * group_rows, group_rows))
        column_votes_.push_back(static_cast<std::int8_t>(signed_value(word, vote_bits_)));
    }
  }
  is_decoded_ = true;
}

Cycles CompetitiveNetwork::respond(const Token& window) {
  constexpr Cycles overhead{2};
  frame_ = window.is_frame() ? line_->newest() : no_frame;
  if (window.mode == Mode::clear) {
    counter_->clear();
    neurons_.clear_upload();
    votes_.clear_upload();
  }
  if (window.mode != Mode::learn) is_in_lesson_ = false;
  if (frame_ == no_frame) return overhead;

  if (window.mode == Mode::learn) {
    if (!std::exchange(is_in_lesson_, true)) lessons_->starts.push_back(lessons_->frames.size());
    // Listing it instead would also hold the frame with this handle in every other store.
    lessons_->store.keep(frame_);
    lessons_->frames.push_back(frame_);
  } else if (window.mode == Mode::prime) {
    for (Table* table : {&neurons_, &votes_}) is_decoded_ = !table->receive(first_sample()) && is_decoded_;
  }
  const bool votes = window.mode == Mode::recall;
  if (votes && !is_decoded_) decode();
  counter_->add(lessons_->store[frame_], votes);
  if (!votes) return overhead;
  ++windows_searched_;
  return overhead + groups_ * (gathering + scoring + Cycles{columns_ * group_voters});
}

void CompetitiveNetwork::move_votes_to(std::span<std::int64_t> totals) {
  const std::span<std::uint32_t> counts = counter_->counts();
  if (counts.empty()) return;
  for (std::size_t column = 0; column < columns_; ++column)
    totals[column] += weighted_count(counts, &column_votes_[column * counts.size()]);
  std::ranges::fill(counts, 0);
}

void CompetitiveNetwork::add_latest_votes(std::int32_t* totals) {
  if (!vote_table_)
    vote_table_.emplace(std::vector<std::int16_t>(column_votes_.begin(), column_votes_.end()), columns_);
  vote_table_->add(0, counter_->newest_rows(), 1, totals);
}

Hardware CompetitiveNetwork::hardware(const Capacity& /*upstream*/) const {
  constexpr Bits input{9};
  const std::uint64_t searched = windows_searched_ * groups_;
  const std::uint64_t channels = line_->frames().pixels();
  const Bits sample_address = address_bits(window_rows * channels);
  const Bits counters = address_bits(neurons_.words().size()) + address_bits(groups_ * columns_) +
                        counter_bits(columns_) + counter_bits(group_inputs) + counter_bits(group_inputs + 2);
  const Bits outcome = address_bits(group_neurons) + Bits{group_neurons};
  Hardware parts{
      .registers = {{"group inputs", (group_inputs + 1) * input + sample_address},
                    {"group scores", 2 * score_bits + outcome + vote_wire_bits},
                    {"group counters", counters},
                    {"mode", Bits{4}}},
      .lanes = {{"group inputs", Operation::add, 1, input, searched * group_inputs},
                {"group scores", Operation::add, 1, score_bits, searched * group_neurons * group_inputs},
                {"group scores", Operation::compare, 2, score_bits, 2 * searched * group_neurons},
                {"group votes", Operation::add, 1, vote_wire_bits, searched * columns_ * group_voters}},
      .parameters = {{"CHANNELS", channels},
                     {"GROUPS", groups_},
                     {"COLUMNS", columns_},
                     {"VOTE_BITS", vote_bits_.count},
                     {"NUMBER", number_}},
      .paths = {{"group score", 4, static_cast<double>(score_bits.count)}}};
  parts += neurons_.hardware(searched * group_bytes);
  return parts += votes_.hardware(searched * columns_ * group_voters);
}

State CompetitiveNetwork::save() const {
  State state{{{"delay", Wholes{line_->delay().count}},
               {"lessons", FrameList{lessons_->store.pixels(), lessons_->frames}},
               {"starts", Wholes(lessons_->starts.begin(), lessons_->starts.end())}}};
  neurons_.save(state);
  votes_.save(state);
  return state;
}

void CompetitiveNetwork::load(const State& state) {
  neurons_.load(state);
  votes_.load(state);
  columns_ = votes_.words().size() / (groups_ * group_rows);
  const Steps delay{state.whole("delay", longest_delay.count)};
  const auto& [pixels, frames] = state.get<FrameList>("lessons");
  const auto& starts = state.get<Wholes>("starts");
  State::require(neurons_.words().size() == groups_ * group_bytes && columns_ > 0 &&
                 votes_.words().size() == groups_ * columns_ * group_rows);
  State::require(delay > Steps{0} && line_->given_delay().value_or(delay) == delay);
  State::require(pixels == lessons_->store.pixels() && std::ranges::count(frames, no_frame) == 0);
  State::require(std::ranges::adjacent_find(starts, std::greater_equal{}) == starts.end() &&
                 (starts.empty() ? frames.empty() : starts.front() == 0 && starts.back() < frames.size()));
  lessons_->frames = frames;
  lessons_->starts.assign(starts.begin(), starts.end());
  restart(delay);
}

Preload CompetitiveNetwork::preload(const State& state, const Capacity& /*upstream*/) const {
  Preload preload{.parameters = {{"LOADED", 1}}};
  neurons_.preload(state, preload);
  votes_.preload(state, preload);
  return preload;
}

void CompetitiveNetwork::list_frames(HeldFrames& held) const { held.add(frame_); }

std::vector<ChannelWire> vote_wires() {
  return {{"vote_valid"}, {"vote", vote_wire_bits}, {"vote_wait", Bits{1}, false}};
}

namespace {

class CompetitiveNetworkModule final : public Stage<CompetitiveNetwork, Answer> {
 public:
  using Stage::Stage;

 private:
  void take(CompetitiveNetwork& network, const Token& window) override {
    work(window.mode == Mode::recall ? Phase::searching : Phase::moving, network.step(window));
  }
  Answer output(CompetitiveNetwork& /*network*/, const Token& window) override {
    return {.mode = window.mode};
  }
};

}  // namespace
}  // namespace tally

Kind competitive_network_kind() {
  return {
      .name = "competitive_network",
      .description = "Groups of eight neurons compete on a window, and the winners recall votes for classes.",
      .ports = {{"in", Direction::input, ChannelType::token, "A tapped line's window.", "window"},
                {"out", Direction::output, ChannelType::answer, "Its votes for each class.", ""}},
      .parameters = {searched(
                         whole_parameter("groups", 16, 1, 256, "groups",
                                         "Competitions of eight neurons, which share one adder in turn."),
                         Searched::accuracy, {"2", "4", "8", "16", "32", "64"}),
                     searched(whole_parameter("vote_bits", 4, 2, 8, "bits", "The width of a vote."),
                              Searched::accuracy, {"2", "3", "4", "6"})},
      .statistics = {{"neurons", "neurons", "Neurons in all its groups."}},
      .make = [](const Wiring& wiring) { return std::make_shared<tally::CompetitiveNetworkModule>(wiring); },
      .provides = [](const Parameters&) { return Extra::votes; },
      .verilog = Verilog{.module = "tapline_competitive_network",
                         .learns = false,
                         .extra_wires = tally::vote_wires(),
                         .word_pixels = [](const Parameters&) { return std::uint64_t{1}; }}};
}

}  // namespace tapline
