#include <gtest/gtest.h>

#include <limits>

#include "tests/networks/rig.hpp"

namespace tapline::testing {
namespace {

struct Variant {
  std::string kind;
  NetworkFactory make;
  Parameters changes{};
};

std::vector<Variant> variants() {
  return {{"dystal", make_dystal},
          {"dystal", make_dystal, {{{"vigilance", 0.6}, {"us_tolerance", 0.4}}}},
          {"dystal", make_dystal, {{{"vigilance", 0.6}, {"us_tolerance", 0.0}, {"field", std::uint64_t{3}}}}},
          {"focpn", make_focpn, {{{"neurons", std::uint64_t{5}}}}},
          {"focpn", make_focpn, {{{"neurons", std::uint64_t{5}}, {"start", std::string("random")}}}},
          {"backprop", make_backprop, {{{"hidden", std::uint64_t{4}}, {"epochs", std::uint64_t{3}}}}},
          {"hopfield", make_hopfield},
          {"hopfield", make_hopfield, {{{"rule", std::string("hebb")}}}},
          {"hebbian", make_hebbian},
          {"hebbian", make_hebbian, {{{"rule", std::string("projection")}}}}};
}

/// The cycles that it takes.
std::uint64_t teach(Network& network, const Sequence& frames) {
  Cycles cycles;
  for (std::size_t at = 0; at < frames.size(); ++at) {
    cycles += network.learn(frames[at], at + 1 < frames.size() ? frames[at + 1] : no_frame, 0).cycles;
  }
  return (cycles + network.settle()).count;
}

Sequence noisy_story(Rig& rig, const Sequence& originals) {
  Sequence story(12);
  for (FrameId& frame : story) frame = rig.near(originals);
  return story;
}

TEST(NetworkStates, LoadingAndGoingOnEqualsOneUnbrokenRun) {
  for (const auto& [kind, make, changes] : variants()) {
    SCOPED_TRACE(kind);
    Rig rig({4, 4});
    const Sequence originals{rig.any_frame(), rig.any_frame(), rig.any_frame(true)};
    const Sequence before = noisy_story(rig, originals);
    const Sequence after = noisy_story(rig, originals);
    const auto unbroken = make(rig.setup(kind, changes));
    const auto resumed = make(rig.setup(kind, changes));
    teach(*unbroken, before);
    resumed->load(unbroken->save());
    for (const FrameId cue : after) EXPECT_EQ(field_of(*resumed, cue), field_of(*unbroken, cue));

    EXPECT_EQ(teach(*resumed, after), teach(*unbroken, after));
    EXPECT_TRUE(resumed->save() == unbroken->save());
    EXPECT_EQ(resumed->cost().stored.count, unbroken->cost().stored.count);
    for (const FrameId cue : before) EXPECT_EQ(field_of(*resumed, cue), field_of(*unbroken, cue));
  }
}

/// The state with one array lengthened, for each array, and with one value out of all range.
std::vector<State> damaged(const State& state) {
  std::vector<State> states;
  for (const auto& [name, array] : state.arrays) {
    auto& longer = states.emplace_back(state).arrays[name];
    if (auto* wholes = std::get_if<Wholes>(&longer)) wholes->push_back(1);
    if (auto* frames = std::get_if<FrameList>(&longer)) frames->frames.push_back(FrameId{0});
    if (auto* reals = std::get_if<Reals>(&longer)) reals->push_back(1);

    if (const auto* reals = std::get_if<Reals>(&array); reals && !reals->empty()) {
      std::get<Reals>(states.emplace_back(state).arrays[name])[0] = std::numeric_limits<double>::quiet_NaN();
    }
    const bool indexes = name == "patches" || name == "owners" || name == "trained" || name == "palette";
    if (indexes && !std::get<Wholes>(array).empty()) {
      std::get<Wholes>(states.emplace_back(state).arrays[name]).back() = std::uint64_t{1} << 32U;
    }
  }
  return states;
}

TEST(NetworkStates, ArraysThatDoNotFitAreRefused) {
  for (const auto& [kind, make, changes] : variants()) {
    SCOPED_TRACE(kind);
    Rig rig({4, 4});
    const auto network = make(rig.setup(kind, changes));
    teach(*network, noisy_story(rig, {rig.any_frame(), rig.any_frame(true)}));
    for (const State& state : damaged(network->save())) {
      EXPECT_THROW(make(rig.setup(kind, changes))->load(state), InputError);
    }
  }
}

}  // namespace
}  // namespace tapline::testing
