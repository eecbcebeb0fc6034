// A new network, whose Verilog is in hamming_network.v. It stores every (CS, US) pair, and recalls the US of
// each pair whose CS differs from the cue in the fewest pixels. tapline supplies the SystemC ports,
// handshakes and waveforms.
#include <algorithm>
#include <functional>
#include <numeric>

#include "modules/frames/frame_store.hpp"
#include "modules/networks/network.hpp"
#include "modules/parts/frame_port.hpp"
#include "verilog.hpp"

namespace {

using namespace tapline;

class HammingNetwork final : public Network {
 public:
  explicit HammingNetwork(const Setup& setup)
      : frames_(*setup.ports.at("cs").frames),
        radius_(setup.parameters.whole("radius")),
        keys_{frames_.pixels(), {}},
        values_{setup.ports.at("us").shape.pixels(), {}},
        key_port_(keys_.pixels, setup.parameters.whole("lanes"), setup.pixel_bits),
        value_port_(values_.pixels, setup.parameters.whole("lanes"), setup.pixel_bits) {}

  Lesson learn(FrameId cs, FrameId us, Place /*place*/) override {
    keys_.frames.push_back(cs);
    values_.frames.push_back(us);
    return {key_port_.pass() + value_port_.pass()};
  }

  Cycles recall(FrameId cs, Response& response) override {
    std::uint64_t least = radius_;
    for (std::size_t pair = 0; pair < pairs(); ++pair) {
      const std::uint64_t apart = distance(cs, keys_.frames[pair]);
      if (apart > least) continue;
      if (apart < least) response.associations.clear();
      least = apart;
      // One cycle picks the pair, and one waits for the RAM.
      response.associations.push_back({values_.frames[pair], value_port_.pass() + Cycles{2}});
    }
    response.match = 1 - static_cast<float>(least) / static_cast<float>(keys_.pixels);
    compared_ += pairs();
    return pairs() == 0 ? Cycles{} : pairs() * key_port_.pass() + Cycles{1};
  }

  void count_fetch(const Association& /*association*/) override { ++fetched_; }

  // Its bits, energy and area follow from these parts.
  Hardware hardware(const Capacity& /*upstream*/) const override {
    const Bits pixel = key_port_.pixel_bits();
    return {
        .rams = {key_port_.ram("keys", pairs(), compared_, pairs()),
                 value_port_.ram("values", pairs(), fetched_, pairs()),
                 {"ends", pairs(), Bits{1}}},
        .registers = {key_port_.buffer("cs", pixel),
                      value_port_.buffer("us", pixel),
                      {"marks", Bits{pairs()}}},
        .lanes = {{"differences", Operation::add, key_port_.word_pixels(), pixel, compared_ * keys_.pixels}},
        .capacity = {.associations = pairs()},
        .parameters = {{"CS_PIXELS", keys_.pixels},
                       {"US_PIXELS", values_.pixels},
                       {"PIXEL_BITS", pixel.count},
                       {"LANES", std::max(key_port_.word_pixels(), value_port_.word_pixels())},
                       {"PAIRS", pairs()},
                       {"RADIUS", radius_}}};
  }

  Statistics statistics() const override { return {{"pairs", pairs()}}; }

  // Optional. It lets tapline free every noisy frame that is not listed here.
  void list_frames(HeldFrames& held) const override {
    held.add(keys_.frames);
    held.add(values_.frames);
  }

  State save() const override { return {{{"keys", keys_}, {"values", values_}}}; }
  void load(const State& state) override {
    const auto& keys = state.get<FrameList>("keys");
    const auto& values = state.get<FrameList>("values");
    State::require(keys.pixels == keys_.pixels && values.pixels == values_.pixels &&
                   keys.frames.size() == values.frames.size() &&
                   std::ranges::count(keys.frames, no_frame) == 0);
    keys_ = keys;
    values_ = values;
  }

 private:
  std::size_t pairs() const { return keys_.frames.size(); }

  std::uint64_t distance(FrameId a, FrameId b) const {
    const Pixels first = frames_[a];
    return std::inner_product(first.begin(), first.end(), frames_[b].begin(), std::uint64_t{0}, std::plus{},
                              std::not_equal_to{});
  }

  const FrameStore& frames_;
  std::uint64_t radius_;
  FrameList keys_;
  FrameList values_;
  FramePort key_port_;
  FramePort value_port_;
  std::uint64_t compared_ = 0;
  std::uint64_t fetched_ = 0;
};

}  // namespace

Kind hamming_network_kind() {
  return network_kind(
      {.name = "hamming",
       .description = "Stores every pair, and recalls by the fewest differing pixels.",
       .parameters = {whole_parameter("radius", 10, 0, limits::frame_pixels, "pixels",
                                      "The most pixels in which a cue may differ from a stored CS."),
                      lanes_parameter()},
       .statistics = {{"pairs", "pairs", "Pairs held."}},
       .keeps_binary = [](const Parameters&) { return true; },
       .verilog = Verilog{.module = "hamming_network",
                          .files = {own_verilog_file("hamming_network.v")},
                          .reports_full = true}},
      [](const Setup& setup) { return std::make_unique<HammingNetwork>(setup); });
}
