#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <set>

#include "sim/text/numbers.hpp"
#include "tests/support/paths.hpp"
#include "tests/sweep/sweep_support.hpp"

namespace tapline::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string coded = "target: ice40-hx8k\nset: {topology: coded, core: tracker}\naccuracy: 1\n";

nlohmann::json results_of(const SweepBox& box) { return nlohmann::json::parse(box.read("out/results.json")); }

Texts ruled_out_by(const SweepBox& box) {
  return column_of(csv_rows(box.read("out/means.csv")), "ruled_out_by");
}

TEST(SweepHardware, HasAColumnForEachFigureOfARun) {
  const SweepBox box;
  for (const std::string target : {"ice40-hx1k", "xc7a35t", "osu018"}) {
    const CsvRow row = box.rows_of("target: " + target + "\nvary: {networks: 2}").at(0);
    const auto alone = nlohmann::json::parse(box.shell(row.at("command") + " --json").out);
    const auto point = results_of(box)["points"][0];
    for (const char* name : {"target", "logic_cells", "ram_blocks", "area_um2", "area", "clock_mhz",
                             "steps_per_second", "power_mw", "fits"}) {
      const nlohmann::json& figure = alone["hardware"].at(name);
      EXPECT_EQ(row.at(name).empty(), figure.is_null()) << name;
      if (figure.is_number()) {
        EXPECT_NEAR(std::stod(row.at(name)), figure.get<double>(), 1e-9 * figure.get<double>()) << name;
      } else {
        EXPECT_EQ(point.at(name), figure) << name;
      }
    }
    EXPECT_NEAR(std::stod(row.at("time_ns")) * std::stod(row.at("clock_mhz")) / 1e3,
                std::stod(row.at("cycles")), 1e-3);
    EXPECT_EQ(row.at("evaluated_on"), "stored");
  }
}

TEST(SweepHardware, LanesAndEnginesAreNotFree) {
  const SweepBox box;
  box.rows_of("set: {networks: 4}\naccuracy: 1\nvary: {net.engines: [8, 1], net.lanes: [100, 8]}");
  const nlohmann::json smallest{{"net.engines", 1}, {"net.lanes", 8}};
  EXPECT_EQ(results_of(box)["cost"], "area");
  EXPECT_EQ(results_of(box)["cheapest"], smallest);
  box.sweep({"--cost", "modules"});
  EXPECT_EQ(results_of(box)["cheapest"], smallest);
}

TEST(SweepHardware, NamesWhatRulesOutEachDesign) {
  const SweepBox box;
  const auto rows = box.rows_of(coded + "vary: {dictionary.lanes: [1, 8]}");
  // Between the rates of one lane and of eight.
  const std::string rate = std::to_string(std::stod(rows[0].at("steps_per_second")) * 2);
  box.describe(coded + "vary: {dictionary.lanes: [1, 8, 100]}\nrequire: {fits: true, steps_per_second: " +
               rate + ", area: " + std::to_string(std::stod(rows[1].at("area")) * 1.5) + "}");
  const ProcessResult ran = box.sweep();
  EXPECT_EQ(ruled_out_by(box), (Texts{"steps_per_second", "", "area"}));
  EXPECT_EQ(results_of(box)["cheapest"]["dictionary.lanes"], 8);
  EXPECT_THAT(ran.out, ::testing::ContainsRegex(
                           "dictionary.lanes=1 +[0-9,]+ +steps_per_second is [0-9,]+ at the safe clock\n"));

  // The stored plan keeps the requirements, and an option changes one of them.
  EXPECT_THAT(box.tapline({"sweep", "-o", "out", "--collect", "--require", "area=1"}).out,
              HasSubstr("No design reaches"));
  EXPECT_EQ(ruled_out_by(box), (Texts{"area steps_per_second", "area", "area"}));
  box.sweep({"--require", "area="});
  EXPECT_EQ(ruled_out_by(box), (Texts{"steps_per_second", "", ""}));
}

TEST(SweepHardware, ADesignThatDoesNotFitCannotWin) {
  const SweepBox box;
  box.describe("target: ice40-hx1k\nvary: {topology: [tracker, mann], networks: [4]}\nrequire: {fits: true}");
  EXPECT_THAT(box.sweep().out, HasSubstr("logic cells of 1,280"));
  EXPECT_THAT(ruled_out_by(box), Each("fits"));
  EXPECT_TRUE(results_of(box)["cheapest"].is_null());
}

TEST(SweepHardware, OnAnFpgaAWinnerFitsUnlessToldOtherwise) {
  const SweepBox box;
  box.describe("target: ice40-hx1k\naccuracy: 1\nvary: {networks: [4, 5]}");
  EXPECT_THAT(box.sweep().out, HasSubstr("No design reaches 100% accuracy, a fit on the part."));
  EXPECT_THAT(ruled_out_by(box), Each("fits"));
  box.sweep({"--require", "fits=false"});
  box.tapline({"sweep", "-o", "out", "--collect"});
  EXPECT_EQ(results_of(box)["cheapest"]["networks"], 4);
}

TEST(SweepHardware, DecliningCannotLowerAnError) {
  const SweepBox box;
  // The second half is the first with a little added to most values. An exact match finds only the others.
  std::string series = "value\n";
  for (int step = 0; step < 60; ++step)
    series += std::to_string(step % 30 * 8 + (step >= 30 && step % 30 > 5 ? 3 : 0)) + "\n";
  box.write("series.csv", series);
  box.write("base.yaml",
            "topology: mann\ndata: {series: {file: series.csv}}\n"
            "script: [learn: {data: series, range: 0..29}, evaluate: {data: series, range: 30..}]");
  const std::string vary =
      "vary: {one_of: [{networks: 1, net.similarity: manhattan, net.recall_threshold: 1}, {topology: "
      "aligner}]}\n";
  const auto rows = box.rows_of(vary + "accuracy: 0\ncost: mean_absolute_error");
  ASSERT_LT(std::stod(rows[0].at("mean_absolute_error")), std::stod(rows[1].at("mean_absolute_error")));
  EXPECT_EQ(results_of(box)["cheapest"].value("topology", ""), "aligner");
  EXPECT_THAT(box.sweep().out, HasSubstr("it answered only 6 of 29 trials"));
  box.sweep({"--require", "answer_rate=0.1"});
  EXPECT_EQ(results_of(box)["cheapest"]["networks"], 1);
  box.rows_of(vary + "require: {mean_absolute_error: 1000}");
  EXPECT_EQ(ruled_out_by(box), (Texts{"answer_rate", ""}));
}

TEST(SweepHardware, TheHeadlineHasTheWorstOfEachFigure) {
  const SweepBox box;
  box.describe(
      "accuracy: 0\nset: {topology: tracker}\nvary: {networks: [1], noise: [0.3, 0], script.1.learn: [ABCD, "
      "ABCDEFGHIJ]}");
  const std::string said = box.sweep().out;
  std::set<double> rates;
  std::set<double> areas;
  for (const CsvRow& row : box.results()) {
    rates.insert(std::stod(row.at("steps_per_second")));
    areas.insert(std::stod(row.at("area_um2")));
  }
  ASSERT_GT(rates.size(), 1U);
  EXPECT_THAT(said, HasSubstr("each at its worst: " + with_three_digits(*areas.rbegin()) + " µm²"));
  EXPECT_THAT(said, HasSubstr(with_three_digits(*rates.begin()) + " steps per second"));
}

TEST(SweepHardware, EachSettingOfATallyShowsInItsSize) {
  const SweepBox box;
  box.write("takes.ts", noisy_takes(10, 30, 5));
  box.write(
      "base.yaml",
      "topology: tally\nhold_out: 30%\ndata: {takes: {file: takes.ts}}\nscript: [learn: {data: takes}]");
  for (const std::string vary :
       {"networks: [1, 2]", "delays: [[1], [9], [1, 9]]", "net.groups: [2, 4]", "net.vote_bits: [2, 6]"}) {
    double fewer = 0;
    for (const CsvRow& row : box.rows_of("vary: {" + vary + "}")) {
      EXPECT_EQ(row.at("accuracy"), "1") << vary;
      EXPECT_GT(std::stod(row.at("stored_bits")), fewer) << vary;
      fewer = std::stod(row.at("stored_bits"));
    }
  }
}

TEST(SweepHardware, AClockOutOfReachIsFlaggedAndMeetsNoRate) {
  const SweepBox box;
  const CsvRow row = box.rows_of(coded + "vary: {clock: 1 ns}").at(0);
  EXPECT_THAT(row.at("message"), HasSubstr("cannot reach"));
  const std::string rate = std::to_string(std::stod(row.at("steps_per_second")) / 2);
  EXPECT_THAT(box.sweep().out, HasSubstr("the clock that you set"));
  EXPECT_THAT(box.sweep({"--require", "steps_per_second=" + rate}).out, HasSubstr("No design reaches"));
}

TEST(SweepHardware, AreasInDifferentUnitsDoNotCompete) {
  const SweepBox box;
  box.rows_of("vary: {target: [ice40-hx1k, ice40-hx8k], networks: 4}");
  EXPECT_EQ(results_of(box)["conditions"].size(), 1U);
  box.rows_of("vary: {target: [ice40-hx1k, osu018], networks: 4}");
  EXPECT_EQ(results_of(box)["conditions"].size(), 2U);
  box.describe("accuracy: 1\nvary: {target: [xc7a200t, osu018], networks: [4, 5]}");
  const std::string said = box.sweep().out;
  EXPECT_TRUE(results_of(box)["cheapest"].is_null());
  for (const char* words :
       {" cells  ", " µm²  ", "at target=xc7a200t: networks=4", "at target=osu018: networks=4"})
    EXPECT_THAT(said, HasSubstr(words));
}

TEST(SweepHardware, RefusesRequirementsThatCannotBeJudged) {
  const SweepBox box;
  for (const auto& [text, cause] : {std::pair{"require: {fits: true}", "name an FPGA"},
                                    {"require: {step_per_second: 1}", "'steps_per_second'"},
                                    {"require: {area: -1}", "sweep.yaml:3:17"},
                                    {"require: [fits]", "sweep.yaml:3:10"}}) {
    box.describe(std::string{"vary: {networks: 1}\n"} + text);
    EXPECT_THAT(box.sweep().err, HasSubstr(cause));
  }
  box.describe("vary: {networks: 1}\naccuracy: 0.5");
  EXPECT_THAT(box.sweep({"--route"}).err, HasSubstr("no router for osu018"));
  EXPECT_FALSE(box.has("out"));
}

TEST(SweepRouting, MovesOnWhenTheWinnerFailsAndRemembersIt) {
  const SweepBox box;
  // The target file claims room for anything, so only nextpnr can find that sixteen RAM blocks are too few.
  std::string target = read_file(source_path("sim/targets/ice40-hx1k.yaml"));
  box.write("roomy.yaml", target.replace(target.find("ram_blocks: 16"), 14, "ram_blocks: 99"));
  box.write("base.yaml",
            "topology: coded\nset: {core: tracker, core.vote.counter_lanes: 1}\npatterns: {random: {size: 8, "
            "active: 4}}\n"
            "script: [{learn: ABAC, cyclic: true}, {evaluate: all}]");
  box.describe(
      "target: roomy.yaml\naccuracy: 1\ncost: cycles\n"
      "vary: {one_of: [{dictionary: {lanes: 8, capacity: 9000}}, {dictionary: {lanes: 2}}]}");
  EXPECT_THAT(box.sweep().out, HasSubstr("a fit on the part: dictionary.lanes=8"));
  const ProcessResult ran = box.sweep({"--route"});
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(ruled_out_by(box), (Texts{"route", ""}));
  EXPECT_THAT(ran.out, HasSubstr("Placed and routed: "));
  const auto routed = results_of(box)["routed"];
  ASSERT_EQ(routed.size(), 2U);
  EXPECT_EQ(routed[0]["fits"], false);
  EXPECT_GT(routed[0]["ram_blocks"], 16);
  EXPECT_EQ(routed[1]["fits"], true);

  const ProcessResult again = box.sweep({"--route"});
  EXPECT_THAT(again.err, Not(HasSubstr("placing and routing")));
  EXPECT_EQ(again.out, ran.out);
}

}  // namespace
}  // namespace tapline::testing
