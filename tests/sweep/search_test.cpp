#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "tests/support/paths.hpp"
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
  const double safe_share = std::stod(grid.front().at("safe_mhz")) / std::stod(grid.front().at("clock_mhz"));
  for (int round = 0; round < 3; ++round) {
    double smallest = HUGE_VAL;
    for (const CsvRow& row : grid) {
      if (row.at("accuracy") == "1" && row.at("fits") == "1" &&
          std::stod(row.at("steps_per_second")) * safe_share >= rate)
        smallest = std::min(smallest, std::stod(row.at("area")));
    }
    const ProcessResult ran = with({"--rate", std::to_string(rate), "--json"});
    const nlohmann::json winner = winner_of(ran.out);
    EXPECT_EQ(winner["area"], smallest) << rate;
    EXPECT_LE(std::stoul(ran.err.substr(ran.err.find(" with ") + 6)), grid.size() / 10) << ran.err;
    rate = 1.01 * safe_share * winner["steps_per_second"].get<double>();
  }
}

TEST(Search, PrintsACommandThatExportsADesignWithTheFiguresGiven) {
  const SweepBox box;
  const Texts asked{"--target", "ice40-hx8k", "--rate", "500000"};
  const ProcessResult ran = search(box, asked);
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.out, ::testing::Not(HasSubstr("weight_bits"))) << "the frames are black and white";
  const ProcessResult exported = box.shell(ran.out.substr(ran.out.rfind("tapline rtl")));
  EXPECT_THAT(exported.err, HasSubstr("for ice40-hx8k, trained"));
  EXPECT_TRUE(box.has("hardware/preload"));

  const auto json_with = [&](const std::string& jobs) {
    return search(box, {"--target", "ice40-hx8k", "--rate", "500000", "--json", "-o", "out", "-j", jobs}).out;
  };
  const std::string printed = json_with("1");
  EXPECT_EQ(json_with("3"), printed);
  EXPECT_EQ(box.tapline({"sweep", "-o", "out", "--collect", "--json"}).out, printed);
  const nlohmann::json winner = winner_of(printed);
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
  EXPECT_THAT(ran.err, HasSubstr("coded, mann, tagged, tracker. To see why"));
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

/// Two classes of 8 frames, which one bit of each sample tells apart.
void write_ramps(const SweepBox& box) {
  std::string text = "@classLabel true up down\n@data\n";
  for (int take = 0; take < 8; ++take) {
    for (int frame = 0; frame < 8; ++frame)
      text += std::to_string(10 * (take % 2 == 0 ? frame : 7 - frame) + take / 2) + (frame < 7 ? "," : ":");
    text += take % 2 == 0 ? "up\n" : "down\n";
  }
  box.write("ramps.ts", text);
  box.write("base.yaml",
            "topology: aligner\ntarget: ice40-up5k\ndata: {ramps: {file: ramps.ts}}\n"
            "script: [learn: {data: ramps, range: 0..3}, evaluate: {data: ramps, range: 4..}]");
}

TEST(Search, VariesEverySettingThatAKindDeclares) {
  const SweepBox box;
  write_ramps(box);
  const nlohmann::json winner = winner_of(search(box, {"--set", "topology=aligner", "--json"}).out);
  double smallest = HUGE_VAL;
  for (const CsvRow& row : box.rows_of("set: {align.lanes: 1}\nvary: {align.weight_bits: [1, 2, 8], "
                                       "align.vigilance: [0.6, 1], align.cost_bits: [8, 12, 24]}")) {
    if (row.at("accuracy") == "1") smallest = std::min(smallest, std::stod(row.at("area")));
  }
  EXPECT_EQ(winner["area"], smallest);
  EXPECT_EQ(winner["set"]["align.cost_bits"], 8);
}

TEST(Search, ChoosesBetweenTheRecognisers) {
  const SweepBox box;
  box.write("base.yaml",
            "topology: aligner\ndata: {takes: {file: takes.ts}}\nscript: [learn: {data: takes}]");
  // An aligner has a cost of 8 bits or more for each of these 24,000 frames, and the part has 120 kbit.
  box.write("takes.ts", noisy_takes(200, 60, 5));
  const ProcessResult many = search(box, {"--target", "ice40-up5k"});
  EXPECT_EQ(many.status, 0) << many.err;
  EXPECT_THAT(many.out, ::testing::ContainsRegex("topology=aligner[^\n]*RAM blocks of 30"));
  EXPECT_THAT(many.out, HasSubstr("exportable Verilog: topology=tally"));
  EXPECT_THAT(many.out, HasSubstr("on unseen data"));
  EXPECT_EQ(box.shell(many.out.substr(many.out.rfind("tapline rtl"))).status, 0);
  EXPECT_TRUE(box.has("hardware/preload"));

  // With few frames, either could win: it is the smaller of what each gives alone.
  box.write("takes.ts", noisy_takes(3, 4, 5));
  const auto area_with = [&](Texts options) {
    options.insert(options.end(), {"--target", "ice40-up5k", "--json"});
    return winner_of(search(box, options).out)["area"].get<double>();
  };
  EXPECT_EQ(area_with({}),
            std::min(area_with({"--set", "topology=aligner"}), area_with({"--set", "topology=tally"})));
}

TEST(Search, MeetsARateWithMoreOfTheAlignersNetworks) {
  const SweepBox box;
  // A frame has one value, so lanes cannot help.
  box.write("takes.ts", noisy_takes(8, 32, 5));
  box.write("base.yaml",
            "topology: aligner\ndata: {takes: {file: takes.ts}}\nscript: [learn: {data: takes}]");
  const auto winner_at = [&](double rate) {
    return winner_of(search(box, {"--set", "topology=aligner", "--target", "xc7a35t", "--rate",
                                  std::to_string(rate), "--json"})
                         .out);
  };
  const nlohmann::json slow = winner_at(1);
  EXPECT_EQ(slow["set"]["networks"], 1);
  EXPECT_GE(winner_at(2.5 * slow["steps_per_second"].get<double>())["set"]["networks"], 4);
}

TEST(Search, LeavesOutATopologyThatRefusesTheLessons) {
  const SweepBox box;
  box.write("base.yaml", "topology: mann\nscript: [learn: ABCD, {predict: ABC, expect: BCD}]");
  const ProcessResult ran = search(box, {"--target", "ice40-hx8k"});
  EXPECT_EQ(ran.status, 0) << ran.out;
  EXPECT_THAT(ran.err, HasSubstr("tally. To see why"));
  EXPECT_THAT(search(box, {"--grid"}).out, ::testing::Not(HasSubstr("tally")));
  EXPECT_THAT(search(box, {"--set", "topology=tally"}).err, HasSubstr("only recordings that have labels"));
}

TEST(Search, TakesAUsersOwnTopologyAndItsParameters) {
  const SweepBox box;
  ASSERT_EQ(box.tapline({"examples", "--topology", "tagged"}).status, 0);
  const std::string text = box.read("tagged.yaml");
  box.write("own.yaml", text.substr(0, text.find("search:")) + "search: {accuracy: {networks: [1, 4, 6]}}");
  // Only the three frames before X or Y tell which follows.
  box.write("base.yaml",
            "topology: own.yaml\nscript: [{learn: ACDXBCDY, cyclic: true}, {evaluate: all, cue_length: 6}]");
  EXPECT_EQ(winner_of(search(box, {"--set", "topology=own.yaml", "--json"}).out)["set"]["networks"], 4);
  EXPECT_THAT(search(box, {"--grid"}).out, HasSubstr("networks: [1, 4, 6]"));
}

TEST(Search, OffersTheMostAccurateDesignIfNoneIsAccurateEnough) {
  const SweepBox box;
  // A cue of one frame cannot tell what follows A, so at best 3 of 4 are right.
  box.write("base.yaml",
            "topology: mann\nscript: [{learn: ABAC, cyclic: true}, {evaluate: all, cue_length: 1}]");
  const ProcessResult ran = search(box, {"--set", "topology=coded", "-o", "out"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, ::testing::ContainsRegex(
                           "most accurate found to meet the other requirements: .*\n  (50|75).00%"));
  EXPECT_THAT(ran.out, HasSubstr("tapline rtl"));
  EXPECT_TRUE(nlohmann::json::parse(box.read("out/results.json"))["closest"].is_object());
}

TEST(Search, NeitherReplacesASweepNorIsReplacedByOne) {
  const SweepBox box;
  box.rows_of("vary: {networks: [1, 4]}");
  const std::string swept = box.read("out/results.csv");
  const ProcessResult ran = search(box, {"-o", "out"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("holds the results of a sweep"));
  EXPECT_EQ(box.read("out/results.csv"), swept);

  const ProcessResult found = search(box, {"-o", "found"});
  EXPECT_EQ(search(box, {"-o", "found"}).status, 0);
  EXPECT_THAT(box.sweep({}, "found").err, HasSubstr("holds the results of a search"));
  EXPECT_EQ(box.tapline({"sweep", "-o", "found", "--collect"}).out, found.out);
  EXPECT_THAT(box.tapline({"sweep", "-o", "found", "--collect", "--cost", "energy"}).err,
              HasSubstr("search again"));
}

TEST(Search, OpensAFolderOfTheFirstFormat) {
  const SweepBox box;
  std::filesystem::copy(source_path("tests/sweep/search-1"), box.path("old"),
                        std::filesystem::copy_options::recursive);
  const std::vector<CsvRow> before = box.results("old");
  const ProcessResult ran = box.tapline({"sweep", "-o", "old", "--collect"});
  EXPECT_THAT(ran.out, HasSubstr("Smallest found for 99% accuracy"));
  for (const char* column : {"core", "accuracy", "area", "command"})
    EXPECT_EQ(column_of(box.results("old"), column), column_of(before, column));
}

TEST(Search, RefusesWhatItCannotAnswer) {
  const SweepBox box;
  for (const auto& [options, cause] :
       std::vector<std::pair<Texts, std::string>>{{{"--target", "ice40-hx9k"}, "did you mean"},
                                                  {{"--rate", "fast"}, "--rate"},
                                                  {{"--accuracy", "99"}, "from 0 to 1"},
                                                  {{"--set", "topology=dystal"}, "no Verilog"},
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
