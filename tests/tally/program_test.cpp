#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/support/sandbox.hpp"
#include "tests/tally/recordings.hpp"

namespace tapline::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Tally : public ::testing::Test {
 protected:
  void write(Waves waves) const {
    box.write("train.ts", waves.text());
    ++waves.seed;
    waves.takes = 20;
    box.write("test.ts", waves.text());
  }

  static std::string config(const std::string& settings = "", const std::string& script = learn_and_test) {
    return "topology: tally\nset: {" + settings + "}\n" + wave_data + script;
  }

  double accuracy(const std::string& settings = "") const {
    return box.result(config(settings))["evaluations"][0]["accuracy"];
  }

  std::vector<int> delays(const std::string& settings) const {
    const nlohmann::json modules = box.result(config(settings))["modules"];
    std::vector<int> all;
    for (std::string name = "line_1"; modules.contains(name); name = fmt::format("line_{}", all.size() + 1))
      all.push_back(modules[name]["statistics"]["delay"]);
    return all;
  }

  void expect_refusal(const std::string& text, const std::string& cause) const {
    const ProcessResult run = box.run(text);
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(cause));
  }

  Sandbox box;
};

TEST_F(Tally, TellsWavesApartWhateverTheirPhaseLengthAndChannels) {
  for (const std::uint64_t channels : {1U, 3U, 20U}) {
    write({.classes = 4, .channels = channels, .takes = 6, .shortest = 40, .longest = 120});
    EXPECT_GE(accuracy(), 0.97) << channels;
  }
}

TEST_F(Tally, ItsSizeDoesNotGrowWithTheExamples) {
  std::vector<std::uint64_t> bits;
  for (const std::uint64_t takes : {2U, 250U}) {
    write({.takes = takes, .shortest = 30, .longest = 30});
    const nlohmann::json result = box.result(config("net.groups: 4"));
    bits.push_back(result["total"]["stored_bits"]);
    EXPECT_GE(result["evaluations"][0]["accuracy"], 0.95);
  }
  EXPECT_EQ(bits[0], bits[1]);
}

// Half of 433 frames is 8 taps that are 27 steps apart.
TEST_F(Tally, DelaysRunGeometricallyUnlessTheyAreGiven) {
  write({.takes = 1, .shortest = 433, .longest = 433});
  EXPECT_THAT(delays("net.groups: 1"), ElementsAre(1, 3, 9, 27));
  EXPECT_THAT(delays("net.groups: 1, networks: 2"), ElementsAre(1, 27));
  EXPECT_THAT(delays("net.groups: 1, networks: 1"), ElementsAre(5));
  EXPECT_THAT(delays("net.groups: 1, delays: [7, 2, fit]"), ElementsAre(7, 2, 27));
  EXPECT_THAT(delays("net.groups: 1, delays: 4 * 2"), ElementsAre(4, 4));
  expect_refusal(config("networks: 3, delays: [1, 2]"), "set only one, or make them agree");
  expect_refusal(config("networks: 0"), "networks");
}

TEST_F(Tally, LearnsFromTheLeastData) {
  write({.classes = 1, .takes = 1, .shortest = 1, .longest = 1});
  EXPECT_EQ(accuracy(), 1);
  box.write("train.ts", "@classLabel true a b\n@data\n9,9,9:a\n9,9,9:b\n9,9,9:b\n");
  box.write("test.ts", "@classLabel true a b\n@data\n9,9:b\n");
  EXPECT_EQ(accuracy(), 1) << "where nothing tells the classes apart, the commoner one wins";
}

TEST_F(Tally, DeclinesAClassThatItNeverLearned) {
  write({.classes = 6, .channels = 6, .takes = 10});
  const std::string script =
      "script: [learn: {data: train, classes: [c0, c1, c2, c4, c5]}, evaluate: {data: test}]";
  const nlohmann::json found = box.result(config("vote.false_accepts: 0.05", script))["evaluations"][0];
  EXPECT_LE(found["unlearned"]["answered"], 2);
  EXPECT_GE(found["right"], 95);
  EXPECT_EQ(box.result(config("", script))["evaluations"][0]["unlearned"]["answered"], 20);

  // The rate may change after a save.
  box.result(config("", script), {"--save", "m"});
  const std::string later = config("vote.false_accepts: 0.05", "script: [evaluate: {data: test}]");
  EXPECT_EQ(box.result(later, {"--load", "m"})["evaluations"][0]["confusion"], found["confusion"]);
}

TEST_F(Tally, WithTwoClassesItSaysWhyItCannotMeetARate) {
  write({.classes = 2});
  const ProcessResult run = box.run(config("vote.false_accepts: 0.05"));
  EXPECT_THAT(run.out, HasSubstr("40 unknown"));
  EXPECT_THAT(run.err, HasSubstr("needs 3 classes"));
}

TEST_F(Tally, SpareClassesChangeNoAnswerAndAFullDesignSaysSo) {
  write({});
  const auto confusion = [&](const std::string& settings) {
    return box.result(config(settings))["evaluations"][0]["confusion"];
  };
  EXPECT_EQ(confusion("vote.label_capacity: 7"), confusion(""));
  EXPECT_THAT(box.run(config("vote.label_capacity: 2")).err, HasSubstr("full, so it refused"));
}

TEST_F(Tally, WatchingItChangesNothing) {
  write({.takes = 2, .shortest = 8, .longest = 12});
  const nlohmann::json plain = box.result(config("net.groups: 2"));
  for (const auto& options : std::vector<std::vector<std::string>>{{"--vcd", "w.vcd"}, {"--every-edge"}}) {
    const nlohmann::json watched = box.result(config("net.groups: 2"), options);
    EXPECT_EQ(watched["evaluations"], plain["evaluations"]);
    EXPECT_EQ(watched["modules"], plain["modules"]);
  }
  EXPECT_THAT(box.read("w.vcd"), HasSubstr("runner_up"));
  EXPECT_THAT(box.run("topology: tally\nscript: [{learn: AB, label: x}, {learn: CD, label: y}, classify: CD]",
                      {"--explain"})
                  .out,
              HasSubstr("y, votes "));
}

TEST_F(Tally, RefusesWhatItCannotDo) {
  expect_refusal("topology: tally\nscript: [learn: ABC, predict: AB]", "only recordings that have labels");
  expect_refusal(R"(topology:
  modules: {net: {kind: competitive_network}, vote: {kind: adding_comparator}}
  connections: [cs -> net.in, net.out -> vote.in, us -> vote.us, vote.out -> answer]
script: [{learn: AB, label: x}])",
                 "must come straight from a tapped_line");
  write({.channels = 1821, .takes = 1, .shortest = 1, .longest = 1});
  expect_refusal(config(), "limit of 1820");
}

}  // namespace
}  // namespace tapline::testing
