// Modules whose outputs have another size than their inputs, as a front end's do.
#include <gtest/gtest.h>

#include <numeric>

#include "modules/frames/frame_store.hpp"
#include "modules/kernel/module.hpp"
#include "sim/run/simulate.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using Bytes = std::vector<std::uint8_t>;

class FrameMapper final : public Module {
 public:
  FrameMapper(const Wiring& wiring, Bytes (*map)(Pixels))
      : Module(wiring),
        map_(map),
        from_(*wiring.setup.ports.at("in").frames),
        to_(*wiring.setup.ports.at("out").frames),
        in_(wiring, "in"),
        out_(wiring, "out") {}

 private:
  void start() override {
    in_.accept();
    enter(Phase::idle);
  }

  void on_edge() override {
    if (phase() == Phase::stalled) {
      if (out_.taken()) start();
    } else if (in_.received()) {
      Token token = in_.value();
      if (token.is_frame()) token.frame = to_.intern(map_(from_[token.frame]));
      out_.offer(token);
      enter(Phase::stalled);
    }
  }

  Bytes (*map_)(Pixels);
  FrameStore& from_;
  FrameStore& to_;
  Input<Token> in_;
  Output<Token> out_;
};

Kind mapper_kind(std::string name, bool takes_wide, Shape gives, Bytes (*map)(Pixels)) {
  return {.name = std::move(name),
          .ports = {{.name = "in", .size = "in", .wide = takes_wide},
                    {.name = "out",
                     .direction = Direction::output,
                     .size = "out",
                     .shape = [gives](const Parameters&, Shape) { return gives; }}},
          .make = [map](const Wiring& wiring) { return std::make_shared<FrameMapper>(wiring, map); }};
}

class Shapes : public ::testing::Test {
 protected:
  Shapes() {
    registry_.add(mapper_kind("sum", false, {1, 1, 16}, [](Pixels frame) {
      const int sum = std::reduce(frame.begin(), frame.end(), 0);
      return Bytes{static_cast<std::uint8_t>(sum % 256), static_cast<std::uint8_t>(sum / 256)};
    }));
    registry_.add(mapper_kind("quarter", true, {1, 1}, [](Pixels sample) {
      return Bytes{static_cast<std::uint8_t>((sample[0] + 256 * sample[1]) / 4)};
    }));
    // The last frame is nearest to the first, but has the sum of the second.
    sandbox_.write("frames.csv", "200,200,0,0\n0,0,250,250\n250,250,0,0\n");
  }

  Experiment load(const std::string& connections) const {
    return load_experiment(
        sandbox_.write("config.yaml", R"(patterns: {file: frames.csv, scale: [0, 255], columns: 1..4}
script: [{learn: [0, 0], label: low}, {learn: [1, 1], label: high}, classify: [2, 2]]
topology:
  modules: {sum: {kind: sum}, mean: {kind: quarter}, align: {kind: aligner, slope: 0, centre: 0}}
  connections: [cs -> sum.in, sum.out -> mean.in, us -> align.us, align.answer -> answer, )" +
                                          connections + "]\n"),
        {}, registry_);
  }

 private:
  Registry registry_ = shipped_kinds();
  Sandbox sandbox_;
};

TEST_F(Shapes, FollowThroughTheGraphAndAModuleLearnsWhatReachesIt) {
  const Experiment experiment = load("mean.out -> align.cs");
  const auto shape_of = [&](const std::string& net) {
    return std::ranges::find(experiment.netlist.nets, net, &Net::name)->shape;
  };
  EXPECT_EQ(shape_of("sum.out"), (Shape{1, 1, 16}));
  EXPECT_EQ(shape_of("align_line.out"), (Shape{1, 1}));
  const auto& high = std::get<Learn>(experiment.workload->script[1].action).sequence;
  EXPECT_EQ(simulate(experiment).classifications.at(0).answer.frame, high.label);
}

TEST_F(Shapes, WideSamplesGoOnlyToPortsThatTakeThem) {
  EXPECT_TRUE(refuses([&] { load("sum.out -> align.cs"); }, {"16-bit samples", "only those of 8 bits"}));
}

TEST_F(Shapes, AnOutputMustFitWhatItIsWiredTo) {
  EXPECT_TRUE(refuses([&] { load("cs -> align.cs, mean.out -> out"); }, {"'mean.out' gives frames of 1x1"}));
}

}  // namespace
}  // namespace tapline::testing
