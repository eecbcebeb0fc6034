#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "tests/sweep/sweep_support.hpp"

namespace tapline::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;

ProcessResult search(const SweepBox& box, Texts options) {
  options.insert(options.begin(), {"search", "base.yaml"});
  return box.tapline(options);
}

nlohmann::json winner_of(const std::string& text) {
  const auto results = nlohmann::json::parse(text);
  for (const auto& point : results["points"]) {
    if (point["set"] == results["cheapest"]) return point;
  }
  throw std::runtime_error("no design won");
}

TEST(Search, FindsWhatItsWholeGridDoesWithATenthOfTheSimulations) {
  const SweepBox box;
  box.write(
      "base.yaml",
      "patterns: {random: {size: 16, active: 8}}\nscript: [{learn: ABAC, cyclic: true}, {evaluate: all}]");
  const Texts asked{"--target", "ice40-hx8k", "--accuracy", "1", "--set", "topology=coded"};
  const auto with = [&](Texts more) {
    more.insert(more.end(), asked.begin(), asked.end());
    return search(box, more);
  };
  box.write("sweep.yaml", with({"--grid"}).out);
  ASSERT_EQ(box.sweep().status, 0);
  const std::vector<CsvRow> grid = box.results();
  // Each rate is just above what the previous winner reaches.
  double rate = 0;
  for (int round = 0; round < 3; ++round) {
    double smallest = HUGE_VAL;
    for (const CsvRow& row : grid) {
      if (row.at("accuracy") == "1" && row.at("fits") == "1" && std::stod(row.at("steps_per_second")) >= rate)
        smallest = std::min(smallest, std::stod(row.at("area")));
    }
    const ProcessResult ran = with({"--rate", std::to_string(rate), "--json"});
    const nlohmann::json winner = winner_of(ran.out);
    EXPECT_EQ(winner["area"], smallest) << rate;
    EXPECT_LE(std::stoul(ran.err.substr(ran.err.find(" with ") + 6)), grid.size() / 10) << ran.err;
    rate = 1.01 * winner["steps_per_second"].get<double>();
  }
}

TEST(Search, PrintsACommandThatExportsADesignWithTheFiguresGiven) {
  const SweepBox box;
  const Texts asked{"--target", "ice40-hx8k", "--rate", "500000"};
  const ProcessResult ran = search(box, asked);
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(box.shell(ran.out.substr(ran.out.rfind("tapline rtl"))).status, 0);
  EXPECT_TRUE(box.has("hardware/design.f"));

  const auto json_with = [&](const std::string& jobs) {
    return search(box, {"--target", "ice40-hx8k", "--rate", "500000", "--json", "-o", "out", "-j", jobs}).out;
  };
  const std::string json = json_with("1");
  EXPECT_EQ(json_with("3"), json);
  EXPECT_EQ(box.tapline({"sweep", "-o", "out", "--collect", "--json"}).out, json);
  const nlohmann::json winner = winner_of(json);
  const auto alone = nlohmann::json::parse(box.shell(winner["command"].get<std::string>() + " --json").out);
  EXPECT_EQ(alone["evaluations"][0]["right"], 12);
  EXPECT_EQ(alone["cycles"], winner["cycles"]);
  EXPECT_EQ(alone["hardware"]["area"], winner["area"]);
  EXPECT_GE(alone["hardware"]["steps_per_second"], 500000);
}

TEST(Search, FindsTheDelaysAndPrecisionThatTheDataNeeds) {
  const SweepBox box;
  // The frame before does not tell what comes next, but the one before that does. 0 and 85 are equal in one
  // bit, and not in two.
  box.write("grey.csv", "255,255\n0,0\n0,85\n");
  box.write("base.yaml",
            "patterns: {file: grey.csv}\nscript: [{learn: [0, 1, 0, 2], cyclic: true}, {evaluate: all}]");
  const ProcessResult ran =
      search(box, {"--set", "core=tagged", "--set", "dictionary.similarity=manhattan", "--json"});
  const nlohmann::json design = winner_of(ran.out)["set"];
  EXPECT_EQ(design.value("delays", std::vector<int>{}), std::vector{2}) << design;
  EXPECT_EQ(design["dictionary.weight_bits"], 2) << design;
}

TEST(Search, KeepsTheConfigsSettingsWhereTheyApplyAndTheUsersEverywhere) {
  const SweepBox box;
  box.write("base.yaml",
            box.read("base.yaml") +
                "set: {networks: 2, net: {lanes: 3, recall_threshold: 0.7}, vote.confidence: 1}");
  const ProcessResult ran = search(box, {"--set", "dictionary.lanes=5", "-o", "out"});
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(column_of(box.results(), "topology"), Each("coded"));
  EXPECT_THAT(column_of(box.results(), "dictionary.recall_threshold"), Each("0.7"));
  EXPECT_THAT(column_of(box.results(), "core.vote.confidence"), Each("1"));
  EXPECT_THAT(column_of(box.results(), "command"), Each(HasSubstr("dictionary.lanes=5")));
  EXPECT_EQ(box.shell(ran.out.substr(ran.out.rfind("tapline rtl"))).status, 0);
}

TEST(Search, NamesTheTopologiesThatItLeavesOut) {
  const SweepBox box;
  box.write("takes.csv", "x,label\n0,low\n1,low\n8,high\n9,high\n");
  box.write("base.yaml",
            "data: {takes: {file: takes.csv, label: label}}\n"
            "script: [{learn: {data: takes}}, {evaluate: {data: takes}}]");
  const ProcessResult ran = search(box, {});
  EXPECT_THAT(ran.out, HasSubstr("topology=aligner"));
  EXPECT_THAT(ran.err, HasSubstr("coded with core=tracker, mann, tagged, tracker. To see why"));
  EXPECT_THAT(search(box, {"--set", "topology=mann"}).err, HasSubstr("cannot learn labels"));
}

TEST(Search, SaysWhyNoDesignMeetsTheGoal) {
  const SweepBox box;
  const ProcessResult ran = search(box, {"--target", "ice40-hx1k", "--rate", "1e9"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, HasSubstr("steps_per_second is "));
  EXPECT_THAT(ran.out, HasSubstr("logic cells of 1,280"));
  EXPECT_THAT(ran.out, ::testing::Not(HasSubstr("tapline rtl")));
}

TEST(Search, RefusesWhatItCannotAnswer) {
  const SweepBox box;
  for (const auto& [options, cause] :
       std::vector<std::pair<Texts, std::string>>{{{"--target", "ice40-hx9k"}, "did you mean"},
                                                  {{"--rate", "fast"}, "--rate"},
                                                  {{"--accuracy", "99"}, "from 0 to 1"},
                                                  {{"--set", "topology=dystal"}, "a search takes"},
                                                  {{"--set", "lanse=4"}, "lanse"},
                                                  {{"--set", "net.vigilance=0.5"}, "Verilog"},
                                                  {{"--route"}, "no router"}}) {
    const ProcessResult ran = search(box, options);
    EXPECT_EQ(ran.status, 2) << cause;
    EXPECT_THAT(ran.err, HasSubstr(cause));
  }
  box.write("base.yaml", "topology: mann\nscript: [{learn: ABC}]");
  EXPECT_THAT(search(box, {}).err, HasSubstr("nothing measures it"));
}

}  // namespace
}  // namespace tapline::testing
