#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <set>

#include "tests/support/paths.hpp"
#include "tests/sweep/sweep_support.hpp"

namespace tapline::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

TEST(SweepFile, GivesEveryCombinationWithTheLastKeyFastest) {
  const SweepBox box;
  const auto rows = box.rows_of("vary: {networks: 1..2, net.lanes: [8, 32], seed: [7, 3]}");
  EXPECT_EQ(column_of(rows, "networks"), (Texts{"1", "1", "1", "1", "2", "2", "2", "2"}));
  EXPECT_EQ(column_of(rows, "net.lanes"), (Texts{"8", "8", "32", "32", "8", "8", "32", "32"}));
  EXPECT_EQ(column_of(rows, "seed"), (Texts{"7", "3", "7", "3", "7", "3", "7", "3"}));
  EXPECT_TRUE(box.read("out/results.csv").starts_with("networks,net.lanes,seed,status,cycles,accuracy,"));
}

TEST(SweepFile, ReadsEachWayToListValues) {
  const SweepBox box;
  const auto values = [&](const std::string& key, const std::string& text) {
    return column_of(box.rows_of("vary:\n  " + key + ": " + text), key);
  };
  EXPECT_EQ(values("networks", "4"), (Texts{"4"}));
  EXPECT_EQ(values("networks", "[1..3, 8]"), (Texts{"1", "2", "3", "8"}));
  EXPECT_EQ(values("noise", "{from: 0, to: 0.3, step: 0.1}"), (Texts{"0", "0.1", "0.2", "0.3"}));
  EXPECT_EQ(values("net.lanes", "{from: 1, to: 1000, times: 10}"), (Texts{"1", "10", "100", "1000"}));
  EXPECT_EQ(values("delays", "[[1, 2, 5], 1..3]"), (Texts{"[1, 2, 5]", "1..3"}));
  EXPECT_EQ(values("delays", "{choose: 2, from: 1..4}"),
            (Texts{"[1, 2]", "[1, 3]", "[1, 4]", "[2, 3]", "[2, 4]", "[3, 4]"}));
  EXPECT_EQ(values("vote.confidence", "[2/3, 1]"), (Texts{"2/3", "1"}));
  EXPECT_EQ(column_of(box.rows_of("vary: {net: {lanes: [2, 4]}}"), "net.lanes"), (Texts{"2", "4"}));
}

TEST(SweepFile, OneOfJoinsGridsWithDifferentKeys) {
  const SweepBox box;
  const auto rows = box.rows_of("vary:\n  one_of: [{networks: 2..3}, {delays: [[1, 2]]}]\n  seed: 1..2");
  EXPECT_EQ(column_of(rows, "networks"), (Texts{"2", "2", "3", "3", "", ""}));
  EXPECT_EQ(column_of(rows, "delays"), (Texts{"", "", "", "", "[1, 2]", "[1, 2]"}));
  EXPECT_EQ(rows[0].at("cycles"), rows[4].at("cycles"));
}

TEST(SweepFile, SamplesDesignsFromASpaceTooLargeToList) {
  const SweepBox box;
  const std::string vary = "vary: {delays: {choose: 6, from: 1..200}, noise: [0, 0.1], seed: 1..2}\n";
  const auto designs = [&](const std::string& sample) {
    const Texts cells = column_of(box.rows_of(vary + sample), "delays");
    return std::multiset<std::string>{cells.begin(), cells.end()};
  };
  const auto three = designs("sample: 3");
  ASSERT_EQ(three.size(), 12U);
  for (const std::string& design : three) EXPECT_EQ(three.count(design), 4U);
  EXPECT_THAT(designs("sample: 5"), IsSupersetOf(three));
  EXPECT_EQ(box.records(), 20U);
  EXPECT_NE(designs("sample: 3\nsample_seed: 2"), three);
  EXPECT_EQ(box.rows_of("vary: {networks: 1..3}\nsample: 10").size(), 3U);
}

TEST(SweepFile, RefusesBadInputBeforeAnythingRuns) {
  const SweepBox box;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"vary:\n  net.lanes: [8, 16, 0]", "sweep.yaml:3:22"},
      {"vary: {net.lanes: [8, 0], seed: 1..3}", "(at the point net.lanes=0)"},
      {"vary: {netwroks: 1..2}", "'networks'"},
      {"vary: {noise: [0, 2]}", "from 0 to 1"},
      {"vary: {noise: 0..0.2}", "step: 0.05"},
      {"vary: {noise: {from: 0, to: 0.2}}", "'step' is missing"},
      {"vary: {seed: [1, x]}", "sweep.yaml:2:18"},
      {"vary: {seed: [1, 2, 01]}", "lists a point twice"},
      {"vary: {networks: []}", "empty"},
      {"vary: {networks: 3..1}", "empty"},
      {"vary: {networks: }", "expected a value"},
      {"vary: {}", "at least one key"},
      {"vary: {topology: [mann, nonesuch]}", "nonesuch"},
      {"vary: {networks: 1..2, one_of: [{networks: 3}]}", "varied twice"},
      {"vary: {status: [1]}", "names a column"},
      {"vary: {networks: 1..1001, seed: 1..1000}", "limit of 1,000,000"},
      {"vary: {delays: {choose: 500, from: 1..1000}}", "10^18"},
      {"vary: {seed: 1..9}\nsample: 2", "draws designs"},
      {"vary: {seed: 1}\naccuracy: 99", "from 0 to 1"},
      {"vary: {seed: 1}\ncost: bit", "unknown value"},
      {"vary: {seed: 1}\ntime_limit: 10:00", "such as 30 s"},
      {"vary: {seed: 1}\nsbatch: [--array=1-5]", "--tasks"},
      {"vary: {seed: 1}\nsbatch: [[--time=1]]", "sweep.yaml:3:10"},
      {"vary: {seed: 1}\nsbatch: {time: 1}", "sweep.yaml:3:9"},
      {"varry: {seed: 1}", "'vary'"}};
  for (const auto& [text, cause] : cases) {
    box.describe(text);
    const ProcessResult ran = box.sweep();
    EXPECT_EQ(ran.status, 2) << text;
    EXPECT_THAT(ran.err, HasSubstr(cause)) << text;
    EXPECT_FALSE(box.has("out")) << text;
  }
  EXPECT_THAT(box.tapline({"sweep", "base.yaml", "-o", "out"}).err, HasSubstr("this is an experiment"));
}

TEST(SweepFile, TakesAnEmptySbatchAndACostInAnyCase) {
  const SweepBox box;
  box.rows_of("vary: {networks: 1}\nsbatch:\ncost: Energy");
  EXPECT_EQ(nlohmann::json::parse(box.read("out/results.json"))["cost"], "energy_estimate_pj");
}

TEST(SweepFile, WarnsOfTwinsAmongTheUsPatterns) {
  const SweepBox box;
  box.write("twins.csv", "255,0\n255,0\n");
  box.write("base.yaml",
            "topology: associator\nus_patterns: {file: twins.csv}\nscript: [{learn: AB, us: [0, 1]}]");
  box.describe("vary: {seed: 1}");
  EXPECT_THAT(box.sweep({"--dry-run"}).err, HasSubstr("'1' as '0'"));
}

TEST(SweepFile, ChecksTenThousandPointsWithOneReadOfTheData) {
  const SweepBox box;
  box.write("base.yaml",
            "topology: mann\npatterns: {file: piped.csv}\nscript: [{learn: {range: 0..2}}, {evaluate: all}]");
  box.describe("vary: {seed: 1..1000, networks: 1..2, noise: {from: 0, to: 0.4, step: 0.1}}");
  // A pipe can be read only once.
  const ProcessResult ran = box.shell(
      "ln -s /dev/stdin piped.csv; printf '0,255,0,0\\n255,0,0,0\\n0,0,255,0\\n' | tapline sweep sweep.yaml "
      "--dry-run");
  EXPECT_EQ(ran.out, "sweep.yaml: ok, 10,000 points\n") << ran.err;
}

TEST(SweepResults, CountWhatAModelOfTheNetworkPredicts) {
  // Of the cycle's 12 frames, A, B and X each occur twice with different successors: 6 ties for one network.
  const SweepBox box;
  const auto rows = box.rows_of("vary: {networks: [1, 4]}");
  EXPECT_EQ(column_of(rows, "trials"), (Texts{"12", "12"}));
  EXPECT_EQ(column_of(rows, "ambiguous"), (Texts{"6", "0"}));
  EXPECT_EQ(column_of(rows, "accuracy"), (Texts{"0.5", "1"}));
}

TEST(SweepResults, AnUnmetExpectIsAMeasurement) {
  const SweepBox box;
  box.write("base.yaml",
            "topology: mann\nscript: [{learn: REFEREE, end: open}, {recall: ERE, steps: 1, expect: E},\n"
            "  {recall: F, steps: 1, expect: E}]");
  const auto rows = box.rows_of("vary: {networks: [1, 3]}");
  EXPECT_THAT(column_of(rows, "status"), Each("ok"));
  EXPECT_EQ(column_of(rows, "accuracy"), (Texts{"0.5", "1"}));
}

TEST(SweepResults, WithoutAccuracyGiveCostsAndRefuseATarget) {
  const SweepBox box;
  box.write("base.yaml", "topology: mann\nscript: [{learn: ABC}]");
  EXPECT_THAT(column_of(box.rows_of("vary: {networks: 1..2}"), "accuracy"), Each(""));
  EXPECT_THAT(box.sweep().out, HasSubstr("Nothing measured accuracy"));
  EXPECT_THAT(box.sweep({"--accuracy", "0.9"}).err, HasSubstr("nothing measures it"));
}

TEST(SweepResults, OfOneDesignAreListedByCondition) {
  const SweepBox box;
  box.describe("set: {networks: 1}\nvary: {noise: [0, 0.5]}");
  EXPECT_THAT(box.sweep().out, ::testing::ContainsRegex("noise=0 +50.00% +[0-9,]+\n  noise=0.5 +0.00%"));
}

TEST(SweepResults, EachRowsCommandGivesItsNumbers) {
  const SweepBox box;
  box.write("study/words.txt", "THEQUICKFOXTHEEND");
  box.write("study/deep/base.yaml", box.read("base.yaml"));
  box.write("study/sweep.yaml",
            "base: deep/base.yaml\nset: {net.lanes: 4}\nvary:\n  delays: [[1, 3]]\n  noise: [0.25]\n"
            "  script.1.learn: [{text_file: words.txt}, ABAC]\n  seed: 1..2");
  ASSERT_EQ(box.tapline({"sweep", "study/sweep.yaml", "-o", "out"}).status, 0);
  ASSERT_EQ(box.results().size(), 4U);
  for (const CsvRow& row : box.results()) {
    const auto alone = nlohmann::json::parse(box.shell("cd study && " + row.at("command") + " --json").out);
    EXPECT_EQ(row.at("cycles"), alone["cycles"].dump());
    EXPECT_EQ(row.at("right"), alone["evaluations"][0]["right"].dump());
    EXPECT_EQ(row.at("stored_bits"), alone["total"]["stored_bits"].dump());
  }
}

TEST(SweepResults, UsersTextStaysText) {
  const SweepBox box;
  box.write("base.yaml", "topology: mann\npatterns: {random: {size: 64, active: 8}}\nscript: [{learn: AB}]");
  const auto rows = box.rows_of(R"yaml(vary: {script.1.learn: ["=1+1", "@x", "-2+3", "-2", "a;=1", "\t=1",
    "$(touch${IFS}oops)'\"`", "<script>"]})yaml");
  EXPECT_EQ(column_of(rows, "script.1.learn"),
            (Texts{"'=1+1", "'@x", "'-2+3", "-2", "a;=1", "\\x09=1", "$(touch${IFS}oops)'\"`", "<script>"}));
  EXPECT_THAT(box.read("out/results.csv"), HasSubstr("\n\"a;=1\","));
  for (const CsvRow& row : rows) {
    const auto alone = nlohmann::json::parse(box.shell(row.at("command") + " --json").out);
    EXPECT_EQ(row.at("cycles"), alone["cycles"].dump());
  }
  EXPECT_FALSE(box.has("oops"));
}

TEST(SweepResults, TheShippedSweepNamesItsCheapestDesign) {
  const SweepBox box;
  const ProcessResult ran =
      box.tapline({"sweep", source_path("configs/sweep-networks.yaml"), "-o", "out", "--json"});
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(ran.out, box.read("out/results.json"));
  const auto results = nlohmann::json::parse(ran.out);
  ASSERT_EQ(results["conditions"].size(), 2U);
  for (const auto& condition : results["conditions"]) {
    const auto& cheapest = results["means"].at(condition["cheapest"].get<std::size_t>());
    EXPECT_GE(cheapest["accuracy"], 0.85);
    for (const auto& mean : results["means"]) {
      if (mean["set"]["noise"] != condition["set"]["noise"] || mean["accuracy"] < 0.85) continue;
      EXPECT_GE(mean["area"], cheapest["area"]);
    }
  }
  const std::string design = "networks=" + results["cheapest"]["networks"].dump();
  EXPECT_THAT(box.tapline({"sweep", "-o", "out", "--collect"}).out,
              HasSubstr("under every condition: " + design));
  EXPECT_THAT(read_file(source_path("docs/sweeps.md")), HasSubstr("under every condition: " + design));
}

}  // namespace
}  // namespace tapline::testing
