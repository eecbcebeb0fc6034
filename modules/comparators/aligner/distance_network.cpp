#include "modules/comparators/aligner/distance_network.hpp"

#include "modules/core/error.hpp"
#include "modules/kernel/stage.hpp"

namespace tapline {
namespace {

class DistanceModule final : public Stage<DistanceNetwork, Answer> {
 public:
  explicit DistanceModule(const Wiring& wiring) : Stage(wiring, "cs") {}

 private:
  void take(DistanceNetwork& network, const Token& cs) override {
    work(cs.mode == Mode::recall ? Phase::searching : Phase::learning, network.step(cs));
  }
  Answer output(DistanceNetwork& /*network*/, const Token& cs) override { return {.mode = cs.mode}; }
};

}  // namespace

DistanceNetwork::DistanceNetwork(const Setup& setup)
    : cs_(setup.ports.at("cs")),
      lanes_(std::min<std::uint64_t>(setup.parameters.whole("lanes"), cs_.shape.pixels())),
      pixel_bits_(setup.pixel_bits) {}

void DistanceNetwork::join(const AlignerView& aligner, std::size_t index) {
  aligner_ = &aligner;
  index_ = index;
  frames_.emplace(aligner.frames, FramePort{cs_, lanes_, aligner.places.bits}.rounded_from(pixel_bits_));
}

void DistanceNetwork::load_share() {
  if (holds_all_frames()) {
    frames_->load_all();
    return;
  }
  const std::vector<Slot>& keys = aligner_->places.keys;
  for (std::size_t place = index_; place < keys.size(); place += networks()) {
    if (keys[place] != no_slot) frames_->load(keys[place]);
  }
}

Cycles DistanceNetwork::step(const Token& cs) {
  if (aligner_ == nullptr || cs.mode != aligner_->shown.mode || cs.frame != aligner_->shown.frame) {
    throw InputError(
        "a distance_network must answer an aligner, and get that aligner's `shown` one step later, "
        "unchanged");
  }
  const Cycles pass = frames_->port().pass() + Cycles{1};
  Cycles cycles{2};
  if (cs.is_frame()) cycles += pass;
  if (cs.is_frame() && cs.mode != Mode::recall) {
    const bool is_next = aligner_->places.size() % networks() == index_;
    if (is_next || holds_all_frames()) cycles += frames_->learn(aligner_->slot);
    return networks() > 1 ? cycles + pass : cycles;
  }
  if (cs.is_frame()) cycles += pass;
  const std::uint64_t rows = aligner_->track.rows();
  if (cs.mode != Mode::recall || rows == 0) return cycles;
  ++sweeps_;
  rows_swept_ += rows;
  frames_->count_fetches(rows);
  // It measures the cue's own motion, and then each row.
  return cycles + (rows + 1) * frames_->port().pass() + Cycles{4};
}

Statistics DistanceNetwork::statistics() const {
  return {{"places", own_places()}, {"frames", frames_->size()}};
}

State DistanceNetwork::save() const {
  if (aligner_->frames.frames().size() + aligner_->places.size() == 0) return {};
  return {{{"places", Wholes{aligner_->places.size()}}}};
}

Verilog verilog_with_distances(std::string module) {
  return {.module = std::move(module),
          .lacks = [](const Parameters& values, bool) { return beyond_verilog(values, "lanes"); },
          .reports_full = true,
          .extra_wires = {{"due"}, {"keyless"}, {"held", Bits{2}}, {"distance", Bits{most_cost_bits}}},
          .word_pixels = [](const Parameters& values) { return values.whole("lanes"); }};
}

Kind distance_network_kind() {
  return {
      .name = "distance_network",
      .description =
          "Holds a share of an aligner's places, and measures a frame's distance from each of them.",
      .ports = {{"cs", Direction::input, ChannelType::token, "The aligner's `shown`, one step later.", "cs"},
                {"out", Direction::output, ChannelType::answer, "The distances.", ""}},
      .parameters = {following_lanes_parameter()},
      .statistics = {{"places", "places", "Its share of the steps learned."},
                     {"frames", "frames", "Distinct frames held."}},
      .make = [](const Wiring& wiring) { return std::make_shared<DistanceModule>(wiring); },
      .keeps_binary = always_binary,
      .provides = [](const Parameters&) { return Extra::distances; },
      .stores_exactly = [](const Parameters&) { return true; },
      .verilog = verilog_with_distances("tapline_distance_network"),
      .free_on_load = true};
}

}  // namespace tapline
