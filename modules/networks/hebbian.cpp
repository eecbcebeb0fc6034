#include "modules/networks/network.hpp"
#include "modules/parts/activities.hpp"
#include "modules/parts/synapses.hpp"

namespace tapline {
namespace {

/// The synapses of one delay. Their sums go to a comparator, which holds the neurons' thresholds.
class Hebbian final : public Network {
 public:
  explicit Hebbian(const Setup& setup)
      : cs_frames_(*setup.ports.at("cs").frames),
        us_frames_(*setup.ports.at("us").frames),
        synapses_(setup.parameters, cs_frames_.pixels(), us_frames_.pixels() + 1) {}

  Lesson learn(FrameId cs, FrameId us, Place /*place*/) override {
    return {synapses_.learn(input_activities_of(cs_frames_, cs), activities_of(us_frames_, us))};
  }

  Cycles recall(FrameId cs, Response& response) override {
    if (synapses_.pairs() == 0) return {};
    levels_ = levels_of(synapses_.respond(input_activities_of(cs_frames_, cs)));
    response.associations.push_back({.frame = round_levels(us_frames_, levels_, 2), .field = levels_});
    response.match = 1;
    return synapses_.count_responses(1);
  }

  Hardware hardware(const Capacity& /*upstream*/) const override { return synapses_.hardware(); }
  Statistics statistics() const override { return {{"pairs", synapses_.pairs()}}; }
  void list_frames(HeldFrames& /*held*/) const override {}
  State save() const override { return synapses_.save(); }
  void load(const State& state) override { synapses_.load(state); }

 private:
  const FrameStore& cs_frames_;
  FrameStore& us_frames_;
  Synapses synapses_;
  Levels levels_;
};

}  // namespace

std::unique_ptr<Network> make_hebbian(const Setup& setup) { return std::make_unique<Hebbian>(setup); }

Kind hebbian_kind() {
  return network_kind({.name = "hebbian",
                       .description = "Hebbian synapses from every pixel of the CS to every pixel of the US.",
                       .parameters = Synapses::parameters(),
                       .statistics = {{"pairs", "pairs", "Added to the weights."}},
                       .keeps_binary = always_binary,
                       .provides = provides_field,
                       .host_bytes = Synapses::host_bytes},
                      make_hebbian);
}

}  // namespace tapline
