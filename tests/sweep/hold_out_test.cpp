#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <set>

#include "tests/sweep/sweep_support.hpp"

namespace tapline::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

void write_takes(const SweepBox& box, int takes, double apart, const std::string& script) {
  box.write("takes.ts", noisy_takes(takes, 8, apart));
  box.write("base.yaml",
            "topology: aligner\ndata: {takes: {file: takes.ts}, again: {file: takes.ts}}\nscript: " + script);
}

nlohmann::json json_of(const SweepBox& box, Texts arguments) {
  arguments.emplace_back("--json");
  return nlohmann::json::parse(box.tapline(arguments).out);
}

TEST(HoldOut, TestsAShareOfEachClassBeforeLearningIt) {
  const SweepBox box;
  write_takes(box, 20, 0, "[learn: {data: takes}, evaluate: {data: takes}]");
  const nlohmann::json plain = json_of(box, {"run", "base.yaml"});
  EXPECT_EQ(plain["evaluations"][0]["right"], 40);

  int right = 0;
  std::set<int> counts;
  for (const char* seed : {"seed=1", "seed=2", "seed=3", "seed=4"}) {
    const nlohmann::json held = json_of(box, {"run", "base.yaml", "--set", "hold_out=25%", "--set", seed});
    ASSERT_EQ(held["evaluations"].size(), 1U);
    EXPECT_EQ(held["evaluations"][0]["trials"], 10);
    EXPECT_EQ(held["hardware"]["ram_blocks"], plain["hardware"]["ram_blocks"]);
    EXPECT_EQ(held["total"]["frames_learned"], 40 * 8);
    right += held["evaluations"][0]["right"].get<int>();
    counts.insert(held["evaluations"][0]["right"].get<int>());
  }
  // The labels mean nothing, so about half of 40 are right by chance.
  EXPECT_NEAR(right, 20, 10);
  EXPECT_GT(counts.size(), 1U);
}

TEST(HoldOut, LeavesOneOfEachClassToLearnAndOneToTest) {
  const SweepBox box;
  write_takes(box, 3, 5, "[learn: {data: takes}]");
  EXPECT_EQ(json_of(box, {"run", "base.yaml", "--set", "hold_out=1%"})["evaluations"][0]["right"], 2);
  EXPECT_EQ(json_of(box, {"run", "base.yaml", "--set", "hold_out=1"})["evaluations"][0]["right"], 4);
  write_takes(box, 1, 5, "[learn: {data: takes}]");
  EXPECT_THAT(box.tapline({"run", "base.yaml", "--set", "hold_out=0.5"}).err,
              HasSubstr("two or more recordings"));
}

TEST(HoldOut, HoldsOutEveryCopyOfARecording) {
  const SweepBox box;
  write_takes(box, 20, 0,
              "[learn: {data: takes}, {learn: {data: again}, gaussian: 1}, learn: {data: again}]");
  const nlohmann::json tested = json_of(box, {"run", "base.yaml", "--set", "hold_out=25%"})["evaluations"][0];
  EXPECT_EQ(tested["trials"], 10);
  EXPECT_EQ(tested["data"], "unseen");
}

TEST(HoldOut, ASearchNeverJudgesByWhatWasLearned) {
  const SweepBox box;
  for (const std::string test : {"", ", evaluate: {data: takes}", ", evaluate: {data: again}",
                                 ", {classify: {data: takes, range: 0}, expect: low}"}) {
    write_takes(box, 20, 0, "[learn: {data: takes}" + test + "]");
    const nlohmann::json found = json_of(box, {"search", "base.yaml", "--set", "topology=aligner"});
    EXPECT_TRUE(found["cheapest"].is_null()) << test;
    for (const auto& point : found["points"]) {
      if (point["trials"].is_null()) continue;
      EXPECT_EQ(point["trials"], 12) << test;
      EXPECT_EQ(point["evaluated_on"], "unseen") << test;
    }
  }
  write_takes(box, 20, 0, "[learn: {data: takes, range: 0..19}, evaluate: {data: takes}]");
  EXPECT_THAT(box.tapline({"search", "base.yaml", "--grid"}).out, HasSubstr("hold_out: 30%"));
  write_takes(box, 1, 5, "[learn: {data: takes}, evaluate: {data: takes}]");
  EXPECT_THAT(box.tapline({"search", "base.yaml"}).err, HasSubstr("none can be held out"));
}

TEST(HoldOut, ADesignThatIsFittedAgainStillHasVerilog) {
  const SweepBox box;
  write_takes(box, 20, 0.2, "[learn: {data: takes}]");
  EXPECT_THAT(box.tapline({"rtl", "base.yaml", "--set", "hold_out=30%", "--untrained", "-o", "empty"}).err,
              HasSubstr("fitted again"));
  EXPECT_EQ(box.tapline({"rtl", "base.yaml", "--set", "hold_out=30%", "-o", "trained"}).status, 0);
  EXPECT_EQ(box.rows_of("vary: {hold_out: 30%}").at(0).at("has_verilog"), "1");
}

TEST(HoldOut, ASearchUsesValidationDataWhereThereIsSome) {
  const SweepBox box;
  write_takes(box, 10, 5, "[learn: {data: takes, range: 0..9}, evaluate: {data: takes, range: 10..}]");
  const ProcessResult ran = box.tapline({"search", "base.yaml", "--set", "topology=aligner"});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.out, Not(HasSubstr("hold_out")));
}

}  // namespace
}  // namespace tapline::testing
