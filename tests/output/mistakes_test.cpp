#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <string>

#include "tests/output/configs.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using nlohmann::json;

/// A cost is the plain sum of squared differences, since any other path through the places is far dearer.
constexpr const char* plain_costs = R"(topology: aligner
set: {align: {power: 2, level: 1, slope: 0, centre: 0, warp: 1000000, edge: 1000000, forget: 0, slack: 0}}
data:
  train: {file: train.csv, label: 1, scale: [0, 255]}
  test: {file: test.csv, label: 1, scale: [0, 255]}
)";

class Mistakes : public ::testing::Test {
 protected:
  Mistakes() {
    sandbox_.write("train.csv", "up,10,20,30\ndown,30,20,10\n");
    // The second is 1 + 4 + 9 from `up`, and 361 + 4 + 529 from `down`.
    sandbox_.write("test.csv", "up,10,20,31\ndown,11,22,33\n");
  }

  static std::string config(const std::string& script) { return plain_costs + ("script: " + script); }

  Sandbox sandbox_;
};

TEST_F(Mistakes, AreListedByFileWithTheAnswerAndItsCause) {
  const std::string text = config("[{learn: {data: train}}, {evaluate: {data: test}}]");
  const json mistakes = sandbox_.result(text)["evaluations"][0].at("mistakes");
  ASSERT_EQ(mistakes.size(), 1U);
  json found = mistakes[0];
  found.erase("novelty");
  EXPECT_EQ(found, json::parse(R"({"file": "test.csv:2", "sequence": 1, "frame": 0, "expected": "down",
      "label": "up", "answer": "frame", "place": 3, "score": "cost", "best": 14, "runner_up": 894,
      "origin": {"file": "train.csv:1", "sequence": 0, "frame": 2}})"));
  EXPECT_TRUE(holds(sandbox_.run(text, {"--report", "page.html"}).out,
                    "test.csv:2  down   up      cost 14, runner-up 894  train.csv:1, frame 2\n"));
  EXPECT_TRUE(holds(sandbox_.read("page.html"), "<td>test.csv:2</td><td>down</td><td>up</td>"));
}

TEST_F(Mistakes, EachStepShowsBothCostsAndNoNetworkWithoutFrames) {
  const std::string text = config("[{learn: {data: train}}, {classify: {data: test, range: 1}}]");
  EXPECT_TRUE(
      holds(sandbox_.run(text, {"--explain"}).out, "cost 14, runner-up 894, from train.csv:1, frame 2"));
  const json last = sandbox_.result(text, {"--explain"})["explanation"].back();
  EXPECT_EQ(last["networks"], json::object());
  int scored = 0;
  for (const json& comparator : last["comparators"])
    scored +=
        comparator["score"] == "cost" && comparator["best"] == 14 && comparator["runner_up"] == 894 ? 1 : 0;
  EXPECT_GT(scored, 0);
}

TEST_F(Mistakes, APlaceIsTracedThroughPresentationsRangesAndASavedMemory) {
  sandbox_.result(config("[{learn: {data: train, range: 1}, presentations: 3}]"), {"--save", "a.memory"});
  const json found = sandbox_.result(
      config("[{learn: {data: train, recording: 0, range: 1..}}, {classify: {data: train, range: 1}}, "
             "{classify: {data: train, recording: 0, range: 1..}}]"),
      {"--load", "a.memory"})["classifications"];
  EXPECT_EQ(found[0]["origin"], json::parse(R"({"file": "train.csv:2", "sequence": 0, "frame": 2})"));
  EXPECT_EQ(found[1]["place"], 3 * 4 + 2);
  EXPECT_EQ(found[1]["origin"], json::parse(R"({"file": "train.csv:1", "sequence": 1, "frame": 2})"));
}

TEST_F(Mistakes, ADesignWithoutScoresListsThemTooAndMayDeclineAnUnlearnedLabel) {
  const std::string text = R"(topology: classifier
script:
  - {learn: ABCD, label: one}
  - {learn: WXYZ, label: two}
  - {evaluate: WXYZ, label: one}
  - {evaluate: KLMN, label: one}
  - {evaluate: KLMN, label: three})";
  const json found = sandbox_.result(text)["evaluations"];
  EXPECT_EQ(found[0]["mistakes"][0]["label"], "two");
  EXPECT_EQ(found[0]["mistakes"][0].at("best"), nullptr);
  EXPECT_EQ(found[1]["mistakes"][0]["answer"], "unknown");
  EXPECT_EQ(found[2]["mistakes"], json::array());
  EXPECT_TRUE(holds(sandbox_.run(text).out, "sequence 0  one    two     sequence 1, frame 3\n"));
}

}  // namespace
}  // namespace tapline::testing
