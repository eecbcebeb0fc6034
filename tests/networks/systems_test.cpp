// The shipped topologies, as a user runs them.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <array>
#include <cmath>

#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

constexpr std::array averaging_systems{"dystal", "focpn", "backprop", "hopfield"};
constexpr std::array baselines{"fukushima", "delayed_hopfield"};

std::string shipped(const std::string& name) { return read_file(source_path("configs/" + name + ".yaml")); }

/// The 1995 config up to its first recall, with default settings.
std::string twenty_sequences() {
  const std::string config = shipped("paper-1995");
  const std::size_t start = config.find("patterns:");
  return "topology: dystal\n" + config.substr(start, config.find("  - {recall") - start);
}

std::string recalled(const nlohmann::json& result, std::size_t recall = 0) {
  const auto& entry = result["recalls"][recall];
  return spelled(entry) + " " + entry["stop"].get<std::string>();
}

class EverySystem : public ::testing::TestWithParam<const char*> {
 protected:
  static std::string config(const std::string& script) {
    return fmt::format("topology: {}\npatterns: {{random: {{size: 10x10, active: 50}}}}\nscript: [{}]\n",
                       GetParam(), script);
  }
};

TEST_P(EverySystem, RecallsUncorrelatedFramesAndCanBeWatched) {
  const Sandbox box;
  const std::string experiment = config("learn: ABCDEF, {recall: A, noise: 0.05}");
  EXPECT_EQ(recalled(box.result(experiment, {"--vcd", "run.vcd", "--trace", "net_1"})), "BCDEF end");
  EXPECT_NE(box.read("run.vcd").find("net_1"), std::string::npos);
  const ProcessResult explained = box.run(experiment, {"--explain"});
  EXPECT_EQ(explained.status, 0);
  EXPECT_NE(explained.out.find("net_1"), std::string::npos);
  EXPECT_EQ(box.tapline({"draw", "config.yaml", "-o", "netlist.svg"}).status, 0);
  EXPECT_NE(box.read("netlist.svg").find("vote"), std::string::npos);
}

TEST_P(EverySystem, GoesOnFromASavedMemoryAsIfUnbroken) {
  const Sandbox box;
  const std::string rest = "learn: XYYZ, {recall: AB, noise: 0.2}, {recall: XYYZ, noise: 0.1}, recall: X";
  const auto unbroken = box.result(config("learn: ABCD, " + rest));
  box.result(config("learn: ABCD"), {"--save", "first.memory"});
  const auto resumed = box.result(config(rest), {"--load", "first.memory"});
  for (std::size_t recall = 0; recall < 3; ++recall) {
    EXPECT_EQ(recalled(resumed, recall), recalled(unbroken, recall));
    EXPECT_EQ(resumed["recalls"][recall]["cycles"], unbroken["recalls"][recall]["cycles"]);
  }
}

TEST_P(EverySystem, DoesNotKnowBeforeItHasLearned) {
  EXPECT_EQ(recalled(Sandbox{}.result(config("{recall: A, steps: 2}"))), " unknown");
}

INSTANTIATE_TEST_SUITE_P(Systems, EverySystem,
                         ::testing::Values("dystal", "focpn", "backprop", "hopfield", "fukushima",
                                           "delayed_hopfield", "rate_independent"),
                         [](const auto& test) { return test.param; });

TEST(Systems, DystalGivesTheWholeTableOfThe1995Paper) {
  const std::array table{"BCDEFGHIA steps", "? unknown",       "23456I steps",
                         "ABCDEFGHI steps", "EFGHIABCD steps", " unknown",
                         "6I2345 steps",    "23456I steps",    "NJOPJKLJM steps"};
  for (const char* seed : {"seed=1", "seed=2", "seed=3"}) {
    const auto result = Sandbox{}.result(shipped("paper-1995"), {"--set", seed});
    for (std::size_t row = 0; row < table.size(); ++row) EXPECT_EQ(recalled(result, row), table.at(row));
    EXPECT_EQ(result["evaluations"][0]["right"], 126);
    EXPECT_LE(result["modules"]["net_1"]["statistics"]["shared_patches"], 126) << "one for each lesson";
  }
}

TEST(Systems, DystalIsSeldomWrongInHeavyNoiseUnlessItScalesItsOutput) {
  const auto wrong = [](const std::vector<std::string>& arguments) {
    const std::string config = twenty_sequences() + "  - {evaluate: all, noise: 0.2, steps: 9}";
    return Sandbox{}.result(config, arguments)["evaluations"][0]["wrong"].get<int>();
  };
  EXPECT_EQ(wrong({}), 0);
  EXPECT_GT(wrong({"--set", "net.scaled=true"}), 126 / 4) << "a similarity near 0.5 dims ink to background";
}

TEST(Systems, DystalBlendsTwoSuccessorsWithHalvesDown) {
  const Sandbox box;
  box.write("frames.csv", "1,1,0,0,0,0\n0,0,1,1,1,0\n0,0,0,1,1,1\n");
  box.result(
      "{topology: dystal, patterns: {file: frames.csv}, "
      "script: [learn: [0, 1], learn: [0, 2], {recall: [0], steps: 1}]}",
      {"--frames", "blend.csv"});
  EXPECT_EQ(box.read("blend.csv"), "0,0,0,255,255,0\n");
}

TEST(Systems, DystalRecallsMoreCleanlyAfterMoreNoisyPresentations) {
  const auto wrong_pixels = [](int presentations) {
    const Sandbox box;
    const auto frames = [&](const std::string& learning) {
      box.result("{topology: dystal, set: {net.vigilance: 0.6}, script: [{learn: AKTX4, cyclic: true" +
                     learning + "}, {recall: TX4, noise: 0.05, steps: 5}]}",
                 {"--frames", "frames.csv"});
      std::string pixels = box.read("frames.csv");
      std::erase_if(pixels, [](char letter) { return letter != '0' && letter != '2'; });
      return pixels;
    };
    const std::string clean = frames("");
    const std::string noisy = frames(fmt::format(", noise: 0.05, presentations: {}", presentations));
    EXPECT_EQ(noisy.size(), 5 * 121);
    int wrong = 0;
    for (std::size_t at = 0; at < noisy.size(); ++at) wrong += noisy[at] == clean.at(at) ? 0 : 1;
    return wrong;
  };
  EXPECT_EQ(wrong_pixels(1), 5 * 6) << "each frame is the one that was shown";
  EXPECT_LT(wrong_pixels(3), 5 * 3) << "a majority of three is wrong at under 1% of the pixels";
  EXPECT_EQ(wrong_pixels(15), 0);
}

TEST(Systems, HeteroAssociativeNetworksCannotRecallReferee) {
  const auto recall = [](const char* topology) {
    return recalled(Sandbox{}.result(fmt::format(
        "{{topology: {}, script: [{{learn: REFEREE, end: open}}, {{recall: REF, steps: 4}}]}}", topology)));
  };
  EXPECT_EQ(recall("mann"), "EREE steps");
  for (const char* topology : averaging_systems) EXPECT_NE(recall(topology), "EREE steps") << topology;
}

TEST(Systems, DefaultsRecallGreyFramesOrDecline) {
  const Sandbox box;
  const std::string config = fmt::format(
      "{{topology: mann, patterns: {{file: {}}}, script: [learn: [0, 1, 2, 3, 4], {{recall: [0], noise: "
      "0.02}}]}}",
      "/usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz");
  const auto with = [](const std::string& topology) {
    return std::vector<std::string>{"--set", "topology=" + topology};
  };
  for (const char* topology : averaging_systems) {
    EXPECT_EQ(recalled(box.result(config, with(topology))), "1234 end") << topology;
  }
  for (const char* topology : baselines) {
    EXPECT_EQ(recalled(box.result(config, with(topology))), " unknown");
    EXPECT_NE(box.run(config, with(topology)).err.find("cannot hold grey frames"), std::string::npos);
  }
}

TEST(Systems, EveryKindOfNetworkMayFeedEitherComparator) {
  const Sandbox box;
  for (const std::string kind : {"mcpn", "dystal", "focpn", "backprop", "hopfield", "hebbian"}) {
    for (const std::string topology : {"mann", "dystal"}) {
      const auto result = box.result(fmt::format(
          "{{topology: {}, set: {{net.kind: {}}}, script: [learn: AKTX4, {{recall: AK, noise: 0.02}}]}}",
          topology, kind));
      EXPECT_EQ(recalled(result), "TX4 end") << kind << " in " << topology;
    }
  }
}

TEST(Systems, TheShippedExamplesMeetTheirExpectations) {
  for (const char* name : {"mixed-networks", "noisy-learning", "any-rate"}) {
    EXPECT_GT(Sandbox{}.result(shipped(name))["expectations"]["met"], 0) << name;
  }
}

TEST(Systems, AbsurdDenseWeightsAreRefused) {
  for (const char* topology : {"hopfield", "fukushima", "delayed_hopfield"}) {
    const ProcessResult refusal = Sandbox{}.run(fmt::format(
        "{{topology: {}, patterns: {{random: {{size: 256x256, active: 9}}}}, script: [learn: AB]}}",
        topology));
    EXPECT_EQ(refusal.status, 2);
    EXPECT_NE(refusal.err.find("weights"), std::string::npos) << refusal.err;
  }
}

TEST(RateIndependence, HeldNoisyCuesRecallEachOfTheTwentySequences) {
  std::string config = twenty_sequences();
  int cues = 0;
  for (std::size_t at = 0; (at = twenty_sequences().find("learn: ", at)) != std::string::npos; ++cues) {
    at += 7;
    const std::string sequence = config.substr(at, config.find(',', at) - at);
    const int frames = sequence[0] == 'A' || sequence[0] == 'J' ? 9 : 6;
    config += fmt::format("  - {{recall: {0}, hold: 1..5, noise: 0.05, steps: {1}, expect: {0}}}\n", sequence,
                          frames);
  }
  EXPECT_EQ(cues, 20);
  const Sandbox box;
  for (const char* seed : {"seed=1", "seed=2", "seed=3"}) {
    EXPECT_EQ(box.run(config, {"--set", "topology=rate_independent", "--set", seed}).status, 0);
  }
  EXPECT_EQ(box.run(config, {"--set", "topology=mann"}).status, 1) << "fixed delays lose their place";
}

TEST(RateIndependence, OneCopyThatLooksLikeAnotherPatternIsNoChange) {
  // Frames 2 and 3 are nearly alike. Frame 6 is a copy of 2 that is a little nearer to 3.
  const Sandbox box;
  box.write("frames.csv",
            "255,0,0,0,0,0\n0,255,0,0,0,0\n0,0,255,0,0,0\n0,0,255,50,0,0\n0,0,0,0,255,0\n0,0,0,0,0,255\n"
            "0,0,255,30,0,0\n");
  const std::string config =
      "{topology: rate_independent, patterns: {file: frames.csv}, "
      "script: [learn: [0, 1, 2, 4], learn: [3, 5], recall: [0, 1, 2, 6, 2]]}";
  EXPECT_EQ(recalled(box.result(config)), "4 end");
  EXPECT_NE(recalled(box.result(config, {"--set", "line.hysteresis=0"})), "4 end");
}

TEST(RateIndependence, AFrameThatIsTippedAwayFromTheOneDueIsNoJump) {
  // Frame 3 is frame 2 with one more pixel on, and frame 5 has that pixel at a little over half.
  const Sandbox box;
  box.write(
      "frames.csv",
      "255,0,0,0,0,0\n0,255,0,0,0,0\n0,0,255,255,0,0\n0,0,255,255,255,0\n0,0,0,0,0,255\n0,0,255,255,130,0\n");
  const std::string config =
      "{topology: rate_independent, patterns: {file: frames.csv}, "
      "script: [learn: [0, 1, 2, 4], learn: [3], recall: [0, 1, 5]]}";
  EXPECT_EQ(recalled(box.result(config)), "4 end");
  EXPECT_EQ(recalled(box.result(config, {"--set", "line.hysteresis=0"})), " unknown");
}

/// A blob that moves half a pixel in each of 30 frames, so that near frames correlate at over 0.95.
std::string slow_film() {
  std::string rows;
  for (int time = 0; time < 30; ++time) {
    for (int pixel = 0; pixel < 400; ++pixel) {
      const int row = pixel / 40;
      const double squared = std::pow(pixel % 40 - 10 - time / 2.0, 2) + std::pow(row - 5, 2);
      rows += fmt::format("{:.0f}{}", 255 * std::exp(-squared / 32), pixel == 399 ? '\n' : ',');
    }
  }
  return rows;
}

TEST(RateIndependence, ASlowFilmGoesOnFromTheCuesLastFrameOrNotAtAll) {
  const Sandbox box;
  box.write("film.csv", slow_film());
  std::string config =
      "topology: rate_independent\npatterns: {file: film.csv}\nscript:\n- learn: {range: 0..29}\n"
      "- {recall: [2, 3, 5, 6, 8, 9, 11, 12], noise: 0.01, steps: 3, expect: [13, 14, 15]}\n";
  // Every cue that reaches 20 by four strides of 1 to 3 frames, each frame held for 1 to 3 steps.
  for (int strides = 0; strides < 81; ++strides) {
    std::string cue = "20";
    for (int frame = 20, digit = 1; digit < 81; digit *= 3) {
      frame -= 1 + strides / digit % 3;
      cue = fmt::format("{}, {}", frame, cue);
    }
    config += fmt::format("- {{recall: [{}], noise: 0.01, hold: 1..3, steps: 3}}\n", cue);
  }
  for (const char* networks : {"networks=3", "networks=6"}) {
    const auto result = box.result(config, {"--set", networks});
    for (std::size_t strides = 0; strides < 81; ++strides) {
      // Only the frames since the last jump agree, and the one before it votes against them.
      EXPECT_EQ(recalled(result, strides + 1), strides % 3 == 0 ? "212223 steps" : " unknown") << strides;
    }
  }
}

TEST(RateIndependence, OlderFramesDoNotAnswerForACueThatHasMovedOn) {
  const auto result = Sandbox{}.result(R"(
topology: rate_independent
patterns: {random: {size: 200}}
script:
  - learn: ABCDEFGH
  - recall: ABCF
  - recall: ABCxyz
  - {recall: ABCx, hold: 3}
)");
  EXPECT_EQ(recalled(result, 0), " unknown");
  EXPECT_EQ(recalled(result, 1), " unknown");
  EXPECT_EQ(recalled(result, 2), "EFGH end") << "one stranger stands for one frame";
}

TEST(RateIndependence, DoubledFramesAreRecalledAndRestoredInsideACue) {
  const auto result = Sandbox{}.result(R"(
topology: rate_independent
script:
  - learn: STEEPLY
  - {recall: ST, hold: 1..5, noise: 0.05}
  - {recall: STEEP, hold: 1..5, noise: 0.05}
  - {recall: STEE, hold: 1..5, noise: 0.05}
  - {recall: [S, null, E], hold: 2..5}
)");
  EXPECT_EQ(recalled(result, 0), "EEPLY end");
  EXPECT_EQ(recalled(result, 1), "LY end");
  EXPECT_EQ(recalled(result, 2), "EPLY end")
      << "a cue that ends in EE cannot be told from one that holds an E";
  EXPECT_EQ(recalled(result, 3), "EPLY end");
}

TEST(RateIndependence, AHeldFrameCostsASearchAndNoShift) {
  // The line searches 2 patterns at L = 8 with a pipeline of 8, and shifts in B = 8.
  const auto busy = [](int hold) {
    const auto result = Sandbox{}.result(fmt::format(
        "{{topology: rate_independent, script: [learn: AB, {{recall: A, hold: {}, steps: 1}}]}}", hold));
    return result["modules"]["line_1"]["busy_cycles"].get<int>();
  };
  EXPECT_EQ(busy(4) - busy(1), 3 * (1 + 2 * 8 + 8));
}

}  // namespace
}  // namespace tapline::testing
