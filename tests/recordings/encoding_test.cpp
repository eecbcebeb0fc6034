// How recordings become frames, as a user of the program sees it: channels, scale and the sound's settings.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "tests/patterns/loaded.hpp"

namespace tapline::testing {
namespace {

using nlohmann::json;

class Encodings : public ::testing::Test, public Sandbox {
 protected:
  /// Runs Python with NumPy, `rng`, and `table(path, header, *columns)`.
  void make(const std::string& code) const {
    python(*this, R"(
import os, wave
import numpy as np
rng = np.random.default_rng(1)
def table(path, header, *columns):
    os.makedirs(os.path.dirname(path) or '.', exist_ok=True)
    np.savetxt(path, np.stack(columns, 1), delimiter=',', header=header, comments='')
)" + code);
  }

  static std::string config(const std::string& data, const std::string& script) {
    return fmt::format("{{topology: aligner, data: {{{}}}, script: [{}]}}", data, script);
  }

  ::testing::AssertionResult is_refused(const std::string& text, const std::string& cause,
                                        const std::vector<std::string>& arguments = {}) const {
    const ProcessResult ran = run(text, arguments);
    if (ran.status == 2 && ran.err.find(cause) != std::string::npos) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << ran.status << ": " << ran.err;
  }

  static constexpr const char* both = "a: {file: test}, train: {file: train}";
  static constexpr const char* learn_and_test = "{learn: {data: train}}, {evaluate: {data: a}}";
  static constexpr const char* only_test = "{evaluate: {data: a}}";
};

TEST_F(Encodings, ColumnsAreMatchedByHeadingAlsoAfterLoading) {
  make(R"(
move, rest = np.sin(np.arange(20)), np.cos(np.arange(20) * 3) / 9
table('train/side/1.csv', 'x,y', move, rest)
table('train/up/1.csv', 'y,x', move, rest)
table('test/side/1.csv', 'y,spare,x', rest, move, move)
table('test/up/1.csv', 'X,Y', rest, move)
table('more/side/1.csv', 'z,x,Y', move, move, rest)
table('more/up/1.csv', 'z,x,Y', move, rest, move)
table('other/up/1.csv', 'x,z', rest, move))");
  EXPECT_EQ(result(config(both, learn_and_test), {"--save", "m"})["evaluations"][0]["right"], 2);
  const json loaded = result(config("a: {file: test}", only_test), {"--load", "m"});
  EXPECT_EQ(loaded["evaluations"][0]["right"], 2);
  EXPECT_EQ(loaded["data"]["a"]["channels"], json({"x", "y"}));
  EXPECT_EQ(result(config("a: {file: more}", only_test), {"--load", "m"})["evaluations"][0]["right"], 2);
  EXPECT_TRUE(is_refused(config("a: {file: other}", only_test), "no column is headed 'y'", {"--load", "m"}));
  EXPECT_EQ(result(config("a: {file: other, columns: [x, z]}", only_test),
                   {"--load", "m"})["evaluations"][0]["right"],
            1);
}

TEST_F(Encodings, AChannelThatOnlyRisesIsNoTime) {
  make(R"(
ramp = np.arange(30) / 10
for part in 'train', 'test':
    for take in range(3):
        table(f'{part}/east/{take}.csv', 'x,y', ramp, rng.normal(0, .1, 30))
        table(f'{part}/north/{take}.csv', 'x,y', rng.normal(0, .1, 30), ramp))");
  const json all = result(config(both, learn_and_test));
  EXPECT_EQ(all["data"]["a"]["channels"], json({"x", "y"}));
  EXPECT_EQ(all["evaluations"][0]["right"], 6);
}

TEST_F(Encodings, TheScaleFitsAllThatIsLearnedAndNothingElse) {
  write("a.csv", "-1\n0.5\n1\n");
  write("b.csv", "10\n50\n20.5\n900\n");
  for (const std::string lesson : {"{data: b, range: 0..2}", "{slice: all, range: 1..3}"}) {
    const json all =
        result(fmt::format("{{topology: aligner, data: {{a: {{file: a.csv}}, b: {{file: b.csv}}}}, "
                           "sequences: {{all: [{{data: a, "
                           "range: 0}}, {{data: b}}]}}, script: [{{learn: {{data: a}}}}, {{learn: {}}}]}}",
                           lesson));
    EXPECT_EQ(all["data"]["a"]["scales"], json::parse(R"([{"low": -1, "high": 50}])")) << lesson;
  }
}

TEST_F(Encodings, SpikesThatRecurAreSignal) {
  for (const std::string heights : {"[5, 10]", "[-500, -1000]"}) {
    make("heights = " + heights + R"(
for part in 'train', 'test':
    rows = rng.normal(0, .1, (12, 300))
    rows[np.arange(12), rng.integers(20, 280, 12)] = heights * 6
    np.save(part, rows)
np.save('y', [0, 1] * 6))");
    const json all = result(config(
        "a: {file: test.npy, labels: y.npy}, train: {file: train.npy, labels: y.npy}", learn_and_test));
    EXPECT_EQ(all["evaluations"][0]["right"], 12) << heights;
    EXPECT_EQ(all["data"]["train"]["clipped"], 0);
  }
}

TEST_F(Encodings, WhatIsClippedIsTheMostNovel) {
  make(R"(
sine, flat = np.sin(np.arange(400) / 5), np.zeros(400)
table('train.csv', 'v,w', sine, flat)
sine[30] *= -1
sine[60] += 1000
flat[90] = -5
table('test.csv', 'v,w', sine[:120], flat[:120]))");
  const json all =
      result(config("a: {file: test.csv}, train: {file: train.csv}",
                    "{learn: {data: train}}, {predict: {data: a}}, {predict: {data: a}, hold: 2}"));
  const std::vector<double> novelty = all["predictions"][0]["novelty"];
  const double within_range = *std::max_element(novelty.begin(), novelty.begin() + 60);
  EXPECT_GT(novelty.at(90), 100 * within_range);
  EXPECT_GT(novelty.at(60), novelty.at(90));
  EXPECT_GT(all["predictions"][1]["novelty"][181], 100 * within_range);
}

TEST_F(Encodings, FaintNoiseIsNotStretchedButAFaintSignalIs) {
  make(R"(
time = np.arange(400)
table('d.csv', 'v,idle,faint', np.sin(time / 9), 1 + rng.normal(0, 1e-6, 400), 1 + np.sin(time / 7) * 1e-6))");
  const json scales = result(config("d: {file: d.csv}", "{learn: {data: d}}"))["data"]["d"]["scales"];
  const auto step = [&](int channel) {
    return (scales[channel]["high"].get<double>() - scales[channel]["low"].get<double>()) / 255;
  };
  EXPECT_GT(step(1), 1e-5) << "all of the noise is one level";
  EXPECT_NEAR(step(2), 2e-6 / 255, 1e-10);
}

TEST_F(Encodings, PatternsAndDataScaleATableAlikeAndAMemoryKeepsTheTails) {
  make(R"(
heat = 20 + np.sin(np.arange(200) / 3)
heat[77] = -9999
table('d.csv', 'heat,load', heat, 500 + 90 * np.cos(np.arange(200) / 5)))");
  const json scales = result(config("d: {file: d.csv}", "{learn: {data: d}}"))["data"]["d"]["scales"];
  EXPECT_EQ(scales[0]["least"], -9999);
  EXPECT_NEAR(scales[0]["low"], 19, 0.01);
  result("{topology: aligner, patterns: {file: d.csv}, script: [{learn: {range: 0..199}}]}", {"--save", "m"});
  EXPECT_EQ(result(config("a: {file: d.csv}", only_test), {"--load", "m"})["data"]["a"]["scales"], scales);
}

TEST_F(Encodings, TheSoundsSettingsAreInheritedAndSaved) {
  make(R"(
for part in 'train', 'test':
    for pitch in 400, 700, 1100:
        os.makedirs(f'{part}/{pitch}')
        with wave.open(f'{part}/{pitch}/1.wav', 'wb') as sound:
            sound.setparams((1, 2, 8000, 0, 'NONE', ''))
            sound.writeframes((9000 * np.sin(np.arange(2000) * pitch * np.pi / 4000)).astype('<i2').tobytes()))");
  const json first =
      result(config("a: {file: test}, train: {file: train, top_frequency: 2000, bands: 12}", learn_and_test),
             {"--save", "m"});
  for (const json& all : {first, result(config("a: {file: test}", only_test), {"--load", "m"})}) {
    EXPECT_EQ(all["evaluations"][0]["right"], 3);
    EXPECT_EQ(all["data"]["a"]["sound"]["top_frequency"], 2000);
  }
  EXPECT_TRUE(
      is_refused(config("a: {file: test, top_frequency: 3000}", only_test), "have 2000", {"--load", "m"}));
}

TEST_F(Encodings, AnExportSaysHowToMakeItsFramesAndReadItsLabels) {
  write("train/up/1.csv", "x,y\n1,-2\n5,0.5\n");
  write("train/down/1.csv", "y,x\n3,9\n1,4\n");
  write("test/up/1.csv", "x,y\n1,-2\n");
  result(config(both, learn_and_test), {"--save", "m"});
  write("later.yaml", config("a: {file: test}", only_test));
  ASSERT_EQ(tapline({"rtl", "config.yaml", "-o", "learned"}).status, 0);
  ASSERT_EQ(tapline({"rtl", "later.yaml", "--load", "m", "-o", "loaded"}).status, 0);
  const json file = json::parse(read("learned/encoding.json"));
  EXPECT_EQ(file["cs"]["channels"], json({"y", "x"}));
  EXPECT_EQ(file["cs"]["scales"], json::parse(R"([{"low": -2, "high": 3}, {"low": 1, "high": 9}])"));
  EXPECT_EQ(file["labels"][1]["name"], "up");
  EXPECT_EQ(file["labels"][1]["pixels"].size(), file["us"]["width"]);
  EXPECT_EQ(json::parse(read("loaded/encoding.json")), file);
}

TEST_F(Encodings, AMemoryNamesTheFileOfAPlace) {
  write("train/up/first.csv", "1\n5\n9\n");
  write("train/down/second.csv", "9\n4\n0\n");
  write("test/down/a.csv", "1\n5\n8\n");
  result(config(both, learn_and_test), {"--save", "m"});
  EXPECT_NE(run(config("a: {file: test}", only_test), {"--load", "m"}).out.find("first.csv"),
            std::string::npos);
}

}  // namespace
}  // namespace tapline::testing
