#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "modules/core/random.hpp"
#include "tests/aligner/rig.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

json aligner_statistics(const json& result) { return result["modules"]["align"]["statistics"]; }

TEST(AlignerProgram, RecallsLettersWithNoiseGapsAndHeldFrames) {
  const json result = Sandbox{}.result(R"(topology: aligner
script:
  - learn: ABYACXDBX
  - {learn: PQRST, cyclic: true}
  - {learn: KLMN, presentations: 2}
  - {recall: AB, expect: YACXDBX, expect_stop: end}
  - {recall: YAC, noise: 0.1, expect: XDBX, expect_stop: end}
  - {recall: YAC, hold: 2, expect: XDBX}
  - {recall: [A, null, X], expect: DBX}
  - {recall: STP, steps: 7, expect: QRSTPQR}
  - {recall: KL, expect: MN, expect_stop: end}
  - {recall: B, expect: [], expect_stop: ambiguous}
  - {recall: WZ17, expect: [], expect_stop: unknown}
)");
  EXPECT_EQ(result["recalls"].size(), 8U);
}

TEST(AlignerProgram, TiesVote) {
  const json result = Sandbox{}.result("topology: aligner\nscript: [learn: AXAYAYAZ, predict: A]\n");
  EXPECT_EQ(spelled(result["predictions"][0]), "Y");
}

TEST(AlignerProgram, NamesTheSequenceOfAFragment) {
  const json result = Sandbox{}.result(R"(topology: aligner
script:
  - {learn: THEQUICKBROWNFOX, label: long}
  - {learn: DOG, label: short}
  - {classify: CKBR, noise: 0.1}
)");
  EXPECT_EQ(result["classifications"][0]["label"], "long");
}

TEST(AlignerProgram, DeclinesNoLabelByDefault) {
  const json result = Sandbox{}.result(R"(topology: aligner
set: {align.edge: 9}
script: [{learn: ABC, label: x}, {classify: [null]}, {recall: [null], steps: 1}]
)");
  EXPECT_EQ(result["classifications"][0]["label"], "x");
  EXPECT_EQ(spelled(result["recalls"][0]), "x");
}

TEST(AlignerProgram, AnswersNothingBeforeItHasLearned) {
  const json result = Sandbox{}.result("topology: aligner\nscript: [predict: AB, {recall: A, steps: 1}]\n");
  EXPECT_EQ(spelled(result["predictions"][0]), "??");
  EXPECT_EQ(result["recalls"][0]["stop"], "unknown");
}

TEST(AlignerProgram, AMemoryKeepsItsSettingsUnlessTheyAreGivenAnew) {
  const Sandbox sandbox;
  const std::string question = "{predict: HEQUICKBRO, noise: 0.2}";
  const json saved =
      sandbox.result("topology: aligner\nscript: [learn: THEQUICKBROWNFOX, " + question + "]\n",
                     {"--set", "align.warp=77", "--save", "m"});
  const std::string again = "topology: aligner\nscript: [" + question + "]\n";
  const json loaded = sandbox.result(again, {"--load", "m"});
  EXPECT_EQ(aligner_statistics(loaded), aligner_statistics(saved));
  EXPECT_EQ(aligner_statistics(loaded)["warp"], 77);
  EXPECT_EQ(spelled(loaded["predictions"][0]).substr(2), "UICKBROW");
  EXPECT_EQ(aligner_statistics(sandbox.result(again, {"--load", "m", "--set", "align.warp=5"}))["warp"], 5);
}

TEST(AlignerProgram, RefusesSettingsThatMakeNoSense) {
  const Sandbox sandbox;
  for (const auto& [settings, cause] : {std::pair{"align.warp: fast", "fit, or a whole number"},
                                        {"align.power: 3", "from 0 to 2"},
                                        {"align.neighbours: 3", "1, 2, 4 or 8"},
                                        {"align.level: 0, align.slope: 0", "nothing is compared"}}) {
    const ProcessResult run =
        sandbox.run(fmt::format("topology: aligner\nset: {{{}}}\nscript: [learn: AB]\n", settings));
    EXPECT_EQ(run.status, 2) << settings;
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
}

TEST(AlignerProgram, SaysWhenItIsFull) {
  const ProcessResult run = Sandbox{}.run(
      "topology: aligner\nset: {align.capacity: 2, align.place_capacity: 4}\nscript: [learn: ABCDE]\n");
  EXPECT_THAT(run.err, HasSubstr("refused 3 frames"));
  EXPECT_THAT(run.err, HasSubstr("refused 2 places"));
}

/// Twelve recordings of 400 frames, in three classes, and a series as long as all of them.
void write_walks(const Sandbox& sandbox) {
  Random random{1};
  std::string recordings = "@classLabel true 0 1 2\n@data\n";
  std::string series;
  for (int take = 0; take < 12; ++take) {
    std::vector<int> levels;
    for (const Levels& frame : random_walk(random, 400, 1, 5 + 10 * (take % 3))) levels.push_back(frame[0]);
    recordings += fmt::format("{}:{}\n", fmt::join(levels, ","), take % 3);
    series += fmt::format("{}\n", fmt::join(levels, "\n"));
  }
  sandbox.write("walks.ts", recordings);
  sandbox.write("series.csv", series);
}

TEST(AlignerProgram, SixteenNetworksGiveTheSameAnswersTenTimesAsFast) {
  const Sandbox sandbox;
  write_walks(sandbox);
  for (const std::string file : {"walks.ts", "series.csv"}) {
    const std::string data = "topology: aligner\ndata: {walks: {file: " + file + "}}\n";
    sandbox.result(data + "script: [learn: {data: walks}]\n", {"--save", "memory"});
    const auto run = [&](const std::string& networks) {
      return sandbox.result(data + "script: [{evaluate: {data: walks}, gaussian: 4}]\n",
                            {"--load", "memory", "--set", "networks=" + networks});
    };
    json one = run("1");
    json sixteen = run("16");
    EXPECT_GE(one["cycles"].get<double>(), 10 * sixteen["cycles"].get<double>()) << file;
    for (json* result : {&one, &sixteen}) (*result)["evaluations"][0].erase("cycles");
    EXPECT_EQ(sixteen["evaluations"], one["evaluations"]) << file;
  }
}

TEST(AlignerProgram, TheComparatorAloneGetsADelayLineAndANetwork) {
  const std::string script = "script: [learn: ABYACX, {recall: YA, expect: CX}]\n";
  const json own = Sandbox{}.result(R"(topology:
  modules: {align: {kind: aligner}}
  connections: [cs -> align.cs, us -> align.us, align.out -> out, align.answer -> answer]
)" + script);
  EXPECT_EQ(own["modules"]["align_net"]["statistics"]["places"], 7);
  EXPECT_EQ(own["cycles"], Sandbox{}.result("topology: aligner\n" + script)["cycles"]);
}

TEST(AlignerProgram, BehindDelayLinesForBothInputsEachForecastKeepsItsFrame) {
  const json result = Sandbox{}.result(R"(topology:
  modules: {late_cs: {kind: delay_line}, late_us: {kind: delay_line}, align: {kind: aligner}}
  connections: [cs -> late_cs.in, us -> late_us.in, late_cs.out -> align.cs, late_us.out -> align.us,
                align.answer -> answer]
script: [learn: ABCDEF, predict: ABCD]
)");
  EXPECT_EQ(spelled(result["predictions"][0]), "BCDE");
}

TEST(AlignerProgram, RefusesNetworksThatCannotWorkInStep) {
  const Sandbox sandbox;
  const std::string config = "topology: aligner\nscript: [learn: ABC]\n";
  const ProcessResult apart = sandbox.run(config, {"--set", "networks=2", "--set", "net_2.lanes=3"});
  EXPECT_EQ(apart.status, 2);
  EXPECT_THAT(apart.err, HasSubstr("the same `lanes`"));
  const ProcessResult late = sandbox.run(config, {"--set", "line.kind=delay_line", "--set", "line.steps=2"});
  EXPECT_EQ(late.status, 2);
  EXPECT_THAT(late.err, HasSubstr("one step later"));
}

TEST(AlignerProgram, NamesTheTrueCauseOfDeclining) {
  const Sandbox sandbox;
  write_walks(sandbox);
  const std::string config = R"(topology: aligner
data: {walks: {file: walks.ts}}
script: [learn: {data: walks}, {evaluate: {data: walks}, gaussian: 40}]
)";
  const auto advice = [&](const std::string& setting) {
    const ProcessResult run = sandbox.run(config, {"--set", setting});
    return run.out + run.err;
  };
  EXPECT_THAT(advice("align.cost_bits=8"), HasSubstr("Raise `cost_bits`"));
  EXPECT_THAT(advice("align.limit=0"), HasSubstr("raise `limit`"));
}

}  // namespace
}  // namespace tapline::testing
