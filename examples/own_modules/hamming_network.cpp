// A new network in one file. It stores every (CS, US) pair, and recalls the US of each pair whose CS differs
// from the cue in the fewest pixels. tapline supplies the SystemC ports, handshakes and waveforms.
#include <algorithm>
#include <functional>
#include <numeric>

#include "modules/frames/frame_store.hpp"
#include "modules/networks/network.hpp"
#include "modules/parts/frame_port.hpp"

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
    cost_.written += pair_bits();
    return {key_port_.pass() + value_port_.pass()};
  }

  Cycles recall(FrameId cs, Response& response) override {
    std::uint64_t least = radius_;
    for (std::size_t pair = 0; pair < pairs(); ++pair) {
      const std::uint64_t apart = distance(cs, keys_.frames[pair]);
      if (apart > least) continue;
      if (apart < least) response.associations.clear();
      least = apart;
      // An association set holds each frame once.
      if (std::ranges::count(response.associations, values_.frames[pair], &Association::frame) == 0)
        response.associations.push_back({values_.frames[pair], value_port_.pass()});
    }
    response.match = 1 - static_cast<float>(least) / static_cast<float>(keys_.pixels);
    cost_.read += pairs() * key_port_.frame_bits();
    cost_.adds += pairs() * keys_.pixels;
    return pairs() * key_port_.pass();
  }

  void count_fetch(const Association& /*association*/) override { cost_.read += value_port_.frame_bits(); }

  Cost cost() const override {
    Cost cost = cost_;
    cost.stored = pairs() * pair_bits();
    return cost;
  }
  Statistics statistics() const override { return {{"pairs", pairs()}}; }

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
  Bits pair_bits() const { return key_port_.frame_bits() + value_port_.frame_bits(); }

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
  Cost cost_;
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
       .keeps_binary = [](const Parameters&) { return true; }},
      [](const Setup& setup) { return std::make_unique<HammingNetwork>(setup); });
}
