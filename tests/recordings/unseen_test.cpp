#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "sim/run/noise.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using nlohmann::json;

class UnseenData : public ::testing::Test, public Sandbox {
 protected:
  UnseenData() {
    write("train.csv",
          "up,0,10,20,30,40,50\ndown,50,40,30,20,10,0\nup,0,11,21,31,41,50\ndown,50,41,31,21,11,0\n");
    // The third is labelled wrongly, and the fourth is of a new class.
    write("test.csv",
          "up,1,9,22,29,43,49\ndown,49,42,28,19,12,1\nup,48,39,31,22,8,2\nsteep,2,12,23,33,44,90\n");
  }

  static std::string labelled(const std::string& script) {
    return "topology: aligner\ndata:\n  train: {file: train.csv, label: 1}\n  test: {file: test.csv, label: "
           "1}\nscript: " +
           script;
  }

  /// Learns 0, 255, 51, 102 over and over, so that each value is a pixel and has one successor.
  std::string stream(const std::string& more_values, const std::string& entries) const {
    std::string text = "v\n";
    for (int turn = 0; turn < 10; ++turn) text += "0\n255\n51\n102\n";
    write("stream.csv", text + more_values);
    return "topology: aligner\ndata: {s: {file: stream.csv}}\nscript: [{learn: {data: s, range: 0..39}}, " +
           entries + "]";
  }
};

TEST_F(UnseenData, LabelledRecordingsGiveAccuracyAndConfusion) {
  const std::string config =
      labelled("[{learn: {data: train}}, {evaluate: {data: test}}, {evaluate: {data: train}}]");
  const json all = result(config);
  const json& unseen = all["evaluations"][0];
  EXPECT_EQ(unseen["data"], "unseen");
  EXPECT_EQ(unseen["accuracy"], 0.5);
  EXPECT_EQ(unseen["answer_rate"], 1);
  EXPECT_EQ(unseen["output"], json({"up", "down", "down", "up"}));
  EXPECT_EQ(unseen["confusion"],
            json::parse(R"({"up": {"up": 1, "down": 1}, "down": {"down": 1}, "steep": {"up": 1}})"));
  EXPECT_EQ(unseen["unlearned"], json::parse(R"({"trials": 1, "answered": 1})"));
  EXPECT_EQ(all["evaluations"][1]["data"], "stored");
  EXPECT_EQ(all["scaling"], json::parse(R"({"low": 0, "high": 50})"));
  EXPECT_EQ(all["data"]["test"]["clipped"], 1);
  EXPECT_TRUE(holds(run(config).out, {"learn train: 4 recordings, 2 labels", "on unseen data: 2 of 4 right",
                                      "on stored data: 4 of 4 right", "true \\ answer", "align fitted "}));
}

TEST_F(UnseenData, OneClippedValueInAHundredIsUsualAmongLabelledRecordings) {
  std::string usual;
  for (int take = 0; take < 19; ++take) usual += "up,0,10,20,30,50\n";
  const std::string config = labelled("[{learn: {data: train}}, {evaluate: {data: test}}]");
  write("test.csv", usual + "up,0,10,20,30,60\n");
  EXPECT_EQ(result(config)["data"]["test"]["clipped"], 1);
  EXPECT_TRUE(result(config)["warnings"].empty());
  write("test.csv", usual + "up,0,10,20,60,60\n");
  EXPECT_TRUE(holds(run(config).err, {"clipped in all: 2"}));
}

TEST_F(UnseenData, LabelsThatDifferOnlyInSpellingDrawAWarning) {
  for (const std::string label : {"UP", "up.", "ｕｐ"}) {
    write("test.csv", "down,5,1\n" + label + ",1,5\n");
    EXPECT_TRUE(holds(result(labelled("[]"))["warnings"].at(0), {"'" + label + "'", "'up'", "two classes"}));
  }
}

TEST_F(UnseenData, ClassesRangesAndRecordingsChooseParts) {
  const json all = result(labelled(R"([{learn: {data: train, range: 0..1}}, {evaluate: {data: train}},
    {evaluate: {data: train, range: 2..}}, {evaluate: {data: test, classes: [down, steep]}},
    {classify: {data: test, classes: up}}, {predict: {data: test, recording: 1, range: 2..}}])"));
  EXPECT_EQ(all["total"]["frames_learned"], 12);
  EXPECT_EQ(all["evaluations"][0]["data"], "mixed");
  EXPECT_EQ(all["evaluations"][1]["data"], "unseen");
  EXPECT_EQ(all["evaluations"][2]["output"], json({"down", "up"}));
  ASSERT_EQ(all["classifications"].size(), 2U);
  EXPECT_EQ(all["classifications"][1]["label"], "down");
  EXPECT_EQ(all["predictions"][0]["output"].size(), 4U);
}

TEST_F(UnseenData, TheErrorIsInTheDatasUnitsAndCountsWhatWasClipped) {
  const json all = result(stream("0\n255\n51\n102\n0\n1255\n", R"({evaluate: {data: s, range: 40..}},
    {evaluate: {data: s, range: 30..}}, {evaluate: {data: s, range: 4..20}}, {predict: {data: s, range: 40..42}})"),
                          {"--values", "out.csv"});
  EXPECT_EQ(all["data"]["s"]["scales"], json::parse(R"([{"low": 0, "high": 255}])"))
      << "1255 was never learned";
  const json& unseen = all["evaluations"][0];
  EXPECT_EQ(unseen["trials"], 5);
  EXPECT_EQ(unseen["mean_absolute_error"], 1000 / 5);
  EXPECT_EQ(unseen["data"], "unseen") << "although its frames repeat";
  EXPECT_EQ(all["evaluations"][1]["data"], "mixed");
  EXPECT_EQ(all["evaluations"][2]["data"], "stored");
  const json& prediction = all["predictions"][0];
  EXPECT_EQ(prediction["values"], json::parse("[[255], [51], [102]]"));
  EXPECT_EQ(read("out.csv"), "255\n51\n102\n");
  for (std::size_t step = 0; step < 3; ++step) {
    EXPECT_EQ(prediction["place"][step].get<std::size_t>() % 4, step + 1);
    EXPECT_EQ(prediction["novelty"][step], 0);
  }
}

TEST_F(UnseenData, ChannelsInUnlikeUnitsHaveScalesOfTheirOwnWhichAMemoryKeeps) {
  std::string rows = "volts,pascals\n";
  for (int row = 0; row < 40; ++row)
    rows += fmt::format("{},{}\n", row % 4 * 0.125, row == 17 ? -9999 : 90'000 + row % 5 * 1000);
  write("a.csv", rows);
  write("b.csv", "volts,pascals\n0.125,91000\n0.25,92000\n9,93000\n");
  const json first =
      result("topology: aligner\ndata: {a: {file: a.csv}}\nscript: [{learn: {data: a}}]", {"--save", "m"});
  const json scales =
      json::parse(R"([{"low": 0, "high": 0.375}, {"low": 90000, "high": 94000, "least": -9999}])");
  EXPECT_EQ(first["data"]["a"]["scales"], scales);
  EXPECT_EQ(first["data"]["a"]["clipped"], 0);
  const std::string later = "topology: aligner\ndata: {b: {file: b.csv}}\nscript: [{evaluate: {data: b}}]";
  const json second = result(later, {"--load", "m"});
  EXPECT_EQ(second["data"]["b"]["scales"], scales);
  EXPECT_NEAR(second["evaluations"][0]["channel_errors"][0], (9 - 0.375) / 2, 0.01);
  EXPECT_TRUE(holds(run(later).err, {"this data has no scale"}));
}

TEST_F(UnseenData, ALoadedMemoryKnowsItsLabelsUnderAnotherSeed) {
  result(labelled("[{learn: {data: train}}]"), {"--save", "m"});
  const json later = result(labelled("[{evaluate: {data: test}}, {evaluate: {data: train}}]"),
                            {"--load", "m", "--set", "seed=9"});
  EXPECT_EQ(later["evaluations"][0]["right"], 2);
  EXPECT_EQ(later["evaluations"][1]["data"], "stored");
}

TEST_F(UnseenData, AnyTopologyIsTestedOnAnySequence) {
  write("new.txt", "ABCXEF");
  for (const std::string topology : {"mann", "tagged", "tracker", "aligner"}) {
    const json all = result("topology: " + topology + R"(
script: [{learn: ABCDEFG}, {evaluate: BCDE}, {evaluate: {text_file: new.txt}}, {evaluate: ABCDX, cue_length: 3}])");
    const json& tests = all["evaluations"];
    EXPECT_EQ(tests[0]["data"], "stored");
    EXPECT_EQ(tests[0]["right"], 3) << topology;
    EXPECT_EQ(tests[1]["data"], "unseen");
    EXPECT_EQ(tests[1]["trials"], 5);
    EXPECT_GE(tests[1]["wrong"], 1) << topology << " cannot foresee the X";
    EXPECT_EQ(tests[2]["right"], 1) << topology;
    EXPECT_EQ(tests[2]["wrong"], 1) << topology;
  }
}

TEST_F(UnseenData, ADesignThatDeclinesSaysWhyAndMarksItsGaps) {
  const std::string config =
      "topology: tracker\nscript: [{learn: ABC}, {evaluate: DEFGHIJKLMNOP}, {predict: ZAB}, {evaluate: all}]";
  const json all = result(config, {"--values", "out.tsv"});
  EXPECT_EQ(all["evaluations"][0]["answer_rate"], 0);
  EXPECT_TRUE(all["evaluations"][0]["mean_absolute_error"].is_null());
  EXPECT_TRUE(holds(all["evaluations"][0]["advice"], {"declined 12 of 12", "topology=aligner"}));
  EXPECT_TRUE(all["evaluations"][1]["advice"].is_null());
  EXPECT_EQ(all["predictions"][0]["novelty"][0], 1);
  EXPECT_TRUE(read("out.tsv").starts_with("nan\tnan"));
  EXPECT_TRUE(holds(run(config).out, {"It declined 12 of 12"}));
}

TEST_F(UnseenData, SpeedAndDropChooseTheFramesThatAreShown) {
  const json all = result(R"(topology: mann
set: {networks: 1}
script: [{learn: ABCDEFGH}, {predict: ABCDE, speed: 2}, {predict: AB, speed: 0.5}, {predict: ABC, drop: 1},
  {predict: {random: {length: 2000, vocabulary: 7}}, drop: 0.25}, {evaluate: ABCDEFG, speed: 2},
  {evaluate: ABCDEFG, speed: 2, tolerance: 1}, {evaluate: all, cue_length: 4, speed: 2}])");
  const json& predictions = all["predictions"];
  EXPECT_EQ(spelled(predictions[0]), "BDF");
  EXPECT_EQ(spelled(predictions[1]), "BBCC");
  EXPECT_EQ(spelled(predictions[2]), "D");
  EXPECT_NEAR(static_cast<double>(predictions[3]["output"].size()), 1500, 5 * std::sqrt(2000 * 0.25 * 0.75));
  EXPECT_EQ(all["evaluations"][0]["wrong"], 3) << "B follows A in the memory, and C at double speed";
  EXPECT_EQ(all["evaluations"][1]["right"], 3);
  EXPECT_EQ(all["evaluations"][2]["accuracy"], 1) << "a recall goes on from the last frame shown";
}

TEST_F(UnseenData, SensorNoiseInALessonSurvivesASave) {
  const std::string design = "topology: mann\nset: {net.vigilance: 0.7}\nscript: ";
  const std::string lesson = "{learn: ABCDEF, gaussian: 60, gain: 0.8, occlusion: 0.02, presentations: 3}";
  const json whole = result(design + "[" + lesson + ", {evaluate: all}]");
  EXPECT_EQ(whole["pixel_bits"], 8);
  result(design + "[" + lesson + "]", {"--save", "m"});
  const json resumed = result(design + "[{evaluate: all}]", {"--load", "m"});
  EXPECT_EQ(resumed["evaluations"][0]["accuracy"], 1);
  EXPECT_EQ(resumed["evaluations"][0]["pixel_error"], whole["evaluations"][0]["pixel_error"]);
}

TEST_F(UnseenData, ASweepVariesTheDataAndTheNoise) {
  write("base.yaml", labelled("[{learn: {data: train}}, {evaluate: {data: test}}]"));
  write("swapped.csv", "down,1,9,22,29,43,49\nup,49,42,28,19,12,1\ndown,2,8,23,28,44,48\n");
  write("sweep.yaml",
        "base: base.yaml\nvary: {data.test.file: [test.csv, swapped.csv], script.2.gaussian: [0, 1]}");
  const ProcessResult ran = tapline({"sweep", "sweep.yaml", "-o", "out"});
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_TRUE(holds(read("out/results.csv"), {",0.5,4,2,", ",0,3,0,"}));
}

TEST_F(UnseenData, BadInputGetsItsCause) {
  for (const auto& [script, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[{learn: {data: trian}}]", "did you mean 'train'"},
           {"[{learn: {data: train, range: 2..4}}]", "the recordings are numbered 0..3"},
           {"[{learn: {data: train, recording: 1, range: 6..}}]", "the frames are numbered 0..5"},
           {"[{learn: {data: train, classes: [upp]}}]", "did you mean 'up'"},
           {"[{learn: {data: train}, name: x}]", "needs one sequence"},
           {"[{learn: {data: train}, speed: 2}]", "speed"},
           {"[{learn: {data: train}}, {evaluate: {data: test}, steps: 2}]", "needs `cue_length`"},
           {"[{learn: ABC}]", "come from `data`"},
           {"[]\npatterns: letters", "remove one of the two"}}) {
    const ProcessResult ran = run(labelled(script));
    EXPECT_EQ(ran.status, 2) << script;
    EXPECT_TRUE(holds(ran.err, {"config.yaml:", cause}));
  }
}

TEST_F(UnseenData, TheShippedExampleRecognisesSpeech) {
  const json all = result(read_file(source_path("configs/speech.yaml")));
  EXPECT_EQ(all["expectations"]["met"], 3);
  EXPECT_GT(all["evaluations"][0]["accuracy"], 0.9);
}

std::vector<int> with_noise(const std::vector<std::uint8_t>& clean, std::size_t width, const Noise& noise,
                            std::uint64_t seed) {
  FrameStore frames(clean.size());
  const Pixels noisy = frames[NoiseMaker(frames, width).add_noise(frames.intern(clean), noise, {seed})];
  return {noisy.begin(), noisy.end()};
}

TEST(SensorNoise, GainMultipliesAndGaussianNoiseHasItsDeviation) {
  EXPECT_EQ(with_noise({0, 10, 101, 200}, 4, {.gain = 1.5}, 1), (std::vector{0, 15, 152, 255}));
  const std::vector<int> noisy = with_noise(std::vector<std::uint8_t>(40'000, 128), 200, {.gaussian = 20}, 1);
  double sum = 0;
  double squares = 0;
  double beyond = 0;
  for (const int pixel : noisy) {
    sum += pixel - 128;
    squares += (pixel - 128) * (pixel - 128);
    beyond += std::abs(pixel - 128) > 40 ? 1 : 0;
  }
  EXPECT_NEAR(sum / 40'000, 0, 0.5);
  EXPECT_NEAR(std::sqrt(squares / 40'000), 20, 0.4);
  EXPECT_NEAR(beyond / 40'000, std::erfc(40.5 / 20 / std::sqrt(2)), 0.005);
}

TEST(SensorNoise, OcclusionIsOneRectangleAndAShiftMovesTheWholeFrame) {
  std::vector<std::uint8_t> ramp(48);
  std::iota(ramp.begin(), ramp.end(), 1);
  std::set<int> moves;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const std::vector<int> covered = with_noise(ramp, 8, {.occlusion = 0.25}, seed);
    const auto corner = static_cast<int>(std::ranges::find(covered, 0) - covered.begin());
    const std::vector<int> shifted = with_noise(ramp, 8, {.shift = 1}, seed);
    const int from = shifted[3 * 8 + 3] - 1;
    moves.insert(from);
    for (int at = 0; at < 48; ++at) {
      const bool inside =
          at >= corner && at / 8 < corner / 8 + 3 && at % 8 >= corner % 8 && at % 8 < corner % 8 + 4;
      EXPECT_EQ(covered[at], inside ? 0 : at + 1);
      EXPECT_EQ(shifted[at],
                1 + std::clamp(at / 8 + from / 8 - 3, 0, 5) * 8 + std::clamp(at % 8 + from % 8 - 3, 0, 7));
    }
    EXPECT_EQ(std::ranges::count(covered, 0), 12);
  }
  EXPECT_EQ(moves, (std::set{18, 19, 20, 26, 27, 28, 34, 35, 36}));
}

}  // namespace
}  // namespace tapline::testing
