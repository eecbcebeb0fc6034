// What counts as right, and how large the error is.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "modules/core/random.hpp"
#include "sim/run/noise.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using nlohmann::json;

std::string random_table(std::uint64_t seed, int rows) {
  Random random{seed};
  std::string table;
  for (int cell = 1; cell <= rows * 64; ++cell)
    table += fmt::format("{}{}", random.below(256), cell % 64 == 0 ? '\n' : ',');
  return table;
}

std::string right_of_trials(const json& result) {
  const json& counts = result["evaluations"][0];
  return fmt::format("{} of {}", counts["right"].get<int>(), counts["trials"].get<int>());
}

TEST(Evaluate, JudgesByWhatWasStoredWhateverThePatternsAreNow) {
  // Under the last two, what comes out is only nearly what went in.
  for (const std::string design : {"topology: mann", "topology: tracker", "topology: hopfield",
                                   "topology: mann\nset: {net.weight_bits: 5}"}) {
    const Sandbox box;
    box.write("a.csv", random_table(1, 12));
    box.write("b.csv", random_table(2, 12));
    box.result(design + "\npatterns: {file: a.csv}\nscript: [learn: {range: 0..11}]", {"--save", "m"});
    const json result =
        box.result(design + "\npatterns: {file: b.csv}\nscript: [evaluate: all]", {"--load", "m"});
    EXPECT_EQ(right_of_trials(result), "10 of 10") << design;
  }
}

TEST(Evaluate, ANoisyFrameThatWasTaughtIsRightEvenAfterLoadingUnderAnotherSeed) {
  for (const std::string us : {"", ", us: RSTUVWXYZ"}) {
    for (const std::string topology : {"mann", "tracker", "dystal"}) {
      const Sandbox box;
      const std::string head = "topology: " + topology + "\nscript: [";
      const json taught = box.result(
          fmt::format("{}{{learn: ABCDEFGHI, noise: 0.02{}}}, evaluate: all]", head, us), {"--save", "m"});
      EXPECT_EQ(right_of_trials(taught), "7 of 7") << topology << us;
      // 2% of 121 pixels is 2, in each of the six frames that come before the end.
      const json& error = taught["evaluations"][0]["pixel_error"];
      EXPECT_EQ(error["frames"], 6);
      EXPECT_DOUBLE_EQ(error["changed"].get<double>(), 2.0 / 121);
      box.result(head + "]", {"--load", "m", "--save", "m"});
      EXPECT_EQ(right_of_trials(box.result(head + "evaluate: all]", {"--load", "m", "--set", "seed=2"})),
                "7 of 7");
    }
  }
}

TEST(Evaluate, AnAverageOfNoisyLessonsIsRightAndAnotherFrameIsNot) {
  const std::string head = "topology: mann\npatterns: {random: {size: 400}}\n";
  const json averaged = Sandbox{}.result(
      head +
      "set: {net.vigilance: 0.6}\nscript: [{learn: ABCDEF, noise: 0.05, presentations: 2}, evaluate: all]");
  EXPECT_EQ(right_of_trials(averaged), "4 of 4");
  // There is room for A -> B alone, so the second sequence's cue recalls a noisy B in place of C.
  const json full = Sandbox{}.result(head + R"(set: {networks: 1, net.association_capacity: 1}
script: [{learn: AB, end: open, noise: 0.05}, {learn: AC, end: open, noise: 0.05}, {evaluate: all, cue_length: 1}])");
  EXPECT_EQ(right_of_trials(full), "1 of 2");
  EXPECT_EQ(full["evaluations"][0]["wrong"], 1);
}

TEST(Expect, AFrameWithoutANameDoesNotMeetNull) {
  for (const auto& [topology, question] : {std::pair{"mann", "{predict: XY, expect: [null, null]}"},
                                           {"mann", "{recall: X, expect: [null, null]}"},
                                           {"associator", "{list: X, expect: [null]}"}}) {
    const ProcessResult run = Sandbox{}.run(
        fmt::format("topology: {}\nscript: [{{learn: XYZ, noise: 0.05}}, {}]", topology, question));
    EXPECT_EQ(run.status, 1) << question;
    EXPECT_TRUE(holds(run.err, {"output 1 is ?, but ("})) << question;
  }
  EXPECT_EQ(Sandbox{}.run("topology: mann\nscript: [learn: XYZ, {predict: [O], expect: [null]}]").status, 0);
}

TEST(PixelError, GivesTheSizeOfWhatRoundingChanged) {
  // Four bits keep the multiples of 17, so 20 becomes 17 and 250 becomes 255.
  const Sandbox box;
  box.write("f.csv", "255,0,0,0\n0,20,250,34\n");
  for (const auto& [question, list] : {std::pair{"{recall: [0], expect: [1]}", "recalls"},
                                       {"recall: [0]", "recalls"},
                                       {"predict: [0]", "predictions"},
                                       {"{evaluate: all, cue_length: 1}", "evaluations"}}) {
    const std::string config =
        fmt::format("topology: mann\npatterns: {{file: f.csv}}\nscript: [learn: [0, 1], {}]", question);
    EXPECT_EQ(box.result(config, {"--set", "net.weight_bits=4"})[list][0]["pixel_error"],
              R"({"frames": 1, "changed": 0.5, "mean": 2, "worst": 5})"_json);
    EXPECT_TRUE(holds(box.run(config, {"--set", "net.weight_bits=4"}).out,
                      {"50% of pixels differ, with a mean error of 2 and a worst of 5 in 255"}));
    EXPECT_EQ(box.result(config)[list][0]["pixel_error"]["worst"], 0);
    EXPECT_FALSE(holds(box.run(config).out, {"pixels differ"}));
  }
}

TEST(Noise, LessThanAPixelIsTheChanceOfOne) {
  for (const auto& [pixels, share] : {std::pair{1U, 0.45}, {1U, 0.6}, {50U, 0.002}}) {
    FrameStore frames(pixels);
    const FrameId clean = frames.intern(std::vector<std::uint8_t>(pixels));
    NoiseMaker maker(frames);
    std::ptrdiff_t inverted = 0;
    for (std::uint64_t draw = 0; draw < 10'000; ++draw)
      inverted += std::ranges::count(frames[maker.add_noise(clean, {.invert = share}, {draw})], 255);
    EXPECT_NEAR(static_cast<double>(inverted), 10'000 * pixels * share, 250)
        << "five standard deviations at most";
  }
}

constexpr const char* one_grey_row = "255,0,0,0\n0,255,0,0\n0,0,255,0\n0,0,7,255\n";

TEST(PixelBits, OnlyFramesThatTheSystemIsShownDecide) {
  const Sandbox box;
  const auto run = [&](const std::string& script, const std::vector<std::string>& arguments = {}) {
    return box.result("topology: mann\npatterns: {file: f.csv}\nscript: [" + script + "]", arguments);
  };
  box.write("f.csv", "255,0,0,0\n0,255,0,0\n0,0,255,0\n");
  const json without = run("learn: [0, 1, 2], recall: [0]");
  box.write("f.csv", one_grey_row);
  const json with = run("learn: [0, 1, 2], recall: [0]");
  EXPECT_EQ(with["pixel_bits"], 1);
  EXPECT_EQ(with["total"], without["total"]);
  for (const char* script : {"learn: [0, 1], recall: [3]", "{learn: [0, 1], us: [2, 3]}", "learn: [0, 3]"})
    EXPECT_EQ(run(script, {"--save", "m"})["pixel_bits"], 8) << script;
  EXPECT_EQ(run("recall: [0]", {"--load", "m"})["pixel_bits"], 8);
}

TEST(PixelBits, CanBeSetToAnyWidthThatHoldsTheFrames) {
  const Sandbox box;
  box.write("f.csv", one_grey_row);
  const std::string config =
      "topology: mann\npatterns: {file: f.csv}\nscript: [learn: [0, 1, 2], recall: [0]]";
  const json wide = box.result(config, {"--set", "pixel_bits=8"});
  EXPECT_EQ(wide["pixel_bits"], 8);
  EXPECT_EQ(spelled(wide["recalls"][0]), "12");
  const auto line_bits = [](const json& result) {
    return result["modules"]["line_1"]["stored_bits"].get<int>();
  };
  EXPECT_EQ(line_bits(wide) - line_bits(box.result(config + "\npixel_bits: 1")), 4 * 7);
  for (const auto& [setting, cause] : {std::pair{"script.2.recall=[3]", "has a grey frame"},
                                       {"net.vigilance=0.9", "net_1 can make grey frames"},
                                       {"pixel_bits=4", "1 bit or 8"}}) {
    const ProcessResult refused = box.run(config + "\npixel_bits: 1", {"--set", setting});
    EXPECT_EQ(refused.status, 2);
    EXPECT_TRUE(holds(refused.err, {cause}));
  }
}

}  // namespace
}  // namespace tapline::testing
