// The files in format-1/ and format-2/ were saved by the releases that wrote those versions, each from its
// `head` and `taught` below, or from the data of format-2/make_data.py. Never save them again: every release
// must open them as they are.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

struct OldMemory {
  std::string file;
  std::string head;
  std::string taught;
  std::string questions;  ///< On what was taught.
  std::string more;
  std::string more_questions;
  int format = 1;
};

constexpr const char* grey_table =
    "10,200,30,90,250,0\n240,20,130,60,5,180\n70,75,255,15,120,40\n"
    "0,160,45,220,35,110\n150,5,10,100,210,230\n90,250,170,0,60,140\n";

OldMemory of_codes(const std::string& file, const std::string& topology, const std::string& settings = "") {
  return {file,
          fmt::format("topology: {}\nset: {{{}}}\npatterns: {{random: {{size: 8x5, active: 20}}}}", topology,
                      settings),
          "learn: ABCD",
          "{recall: A, expect: BCD, expect_stop: end}",
          "learn: XYZ",
          "{recall: X, expect: YZ, expect_stop: end}"};
}

std::vector<OldMemory> old_memories() {
  std::vector<OldMemory> all;
  for (const char* topology :
       {"mann", "tagged", "tracker", "rate_independent", "dystal", "focpn", "fukushima", "delayed_hopfield"})
    all.push_back(of_codes(topology, topology));
  all.push_back(of_codes("backprop", "backprop", "networks: 1, net.hidden: 16"));
  all.push_back(of_codes("hopfield", "hopfield", "networks: 1"));
  all.push_back({"associator", of_codes("", "associator").head, "{learn: AAB, us: BCD}",
                 "{list: A, expect: BC}", "{learn: B, us: X}", "{list: B, expect: DX}"});
  all.push_back({"classifier", of_codes("", "classifier").head, "{learn: ABCD, label: first}",
                 "{classify: BC, expect: first}", "{learn: XYZ, label: second}",
                 "{classify: XY, expect: second}"});
  all.push_back(of_codes("tracker-agreement", "tracker", "net.vigilance: 0.7, vote.agreement: 0.7"));
  all.back().taught = "{learn: ABCD, noise: 0.025, presentations: 15}";
  all.push_back(of_codes("tracker-cyclic", "tracker"));
  all.back().taught = "{learn: ABAC, cyclic: true}";
  all.back().questions = "{recall: BA, steps: 6, expect: CABACA}";
  for (const std::string topology : {"mann", "tracker", "dystal"}) {
    all.push_back({topology + "-grey", "patterns: {file: grey.csv}\ntopology: " + topology,
                   "learn: [0, 1, 2, 3]", "{recall: [0], expect: [1, 2, 3]}", "learn: [4, 5]",
                   "{recall: [4], expect: [5]}"});
  }
  for (const std::string core : {"mann", "tagged", "tracker"}) {
    all.push_back(of_codes("coded-" + core, "coded", "core: " + core));
    all.back().format = 2;
  }
  return all;
}

std::string fixture(int format, const std::string& name) {
  return source_path(fmt::format("tests/memory/format-{}/{}.memory", format, name));
}

class OfPatterns : public ::testing::TestWithParam<OldMemory> {};

TEST_P(OfPatterns, LoadsAnswersAndLearnsMore) {
  const OldMemory& old = GetParam();
  SCOPED_TRACE("it was taught " + old.taught);
  const Sandbox box;
  box.write("grey.csv", grey_table);
  box.write("m", read_file(fixture(old.format, old.file)));
  const auto met = [&](const std::string& script) {
    return box.result(old.head + "\nscript: [" + script + "]",
                      {"--load", "m", "--save", "m"})["expectations"]["met"];
  };
  const std::string all_questions = old.questions + ", " + old.more_questions;
  EXPECT_EQ(met(old.questions + ", " + old.more + ", " + all_questions), 3);
  EXPECT_EQ(met(all_questions), 2) << "once saved again";
}

TEST(OldMemories, DystalGoesOnScalingItsOutputUnlessToldNotTo) {
  const Sandbox box;
  box.write("grey.csv", std::string{grey_table} + "10,200,30,90,150,100\n");
  const auto recalled = [&](const std::string& settings) {
    box.result("{topology: dystal, patterns: {file: grey.csv}, set: {" + settings +
                   "}, script: [{recall: [6], steps: 1}]}",
               {"--load", fixture(1, "dystal-grey"), "--frames", "out.csv"});
    return box.read("out.csv");
  };
  // The cue correlates with frame 0 at 0.8109, and frame 1 follows that.
  EXPECT_EQ(recalled(""), "195,16,105,49,4,146\n");
  EXPECT_EQ(recalled("net.scaled: false"), "240,20,130,60,5,180\n");
}

class OldAligner : public ::testing::Test, public Sandbox {
 protected:
  /// Runs the script on `learned` and `new` from the old file, and then from what that run saved.
  std::vector<nlohmann::json> results(const std::string& name, const std::string& data,
                                      const std::string& script) const {
    const ProcessResult made = run_process(
        "/usr/bin/python3", {source_path("tests/memory/format-2/make_data.py")}, {.folder = path()});
    EXPECT_EQ(made.status, 0) << made.err;
    const std::string config = fmt::format(
        "{{topology: aligner, data: {{learned: {{file: learned/{0}}}, new: {{file: new/{0}}}}}, script: "
        "{1}}}",
        data, script);
    return {result(config, {"--load", fixture(2, name), "--save", "m"}), result(config, {"--load", "m"})};
  }

  static constexpr const char* evaluate_both = "[{evaluate: {data: new}}, {evaluate: {data: learned}}]";
};

TEST_F(OldAligner, LabelsTablesAtItsOwnScales) {
  for (const nlohmann::json& all : results("aligner-table", "tables", evaluate_both)) {
    EXPECT_EQ(all["evaluations"][0]["output"], nlohmann::json({"fall", "rise"}));
    EXPECT_EQ(all["evaluations"][1]["right"], 4);
    EXPECT_EQ(all["evaluations"][1]["data"], "stored") << "the same numbers give the same frames";
    const nlohmann::json& scales = all["data"]["new"]["scales"];
    EXPECT_EQ(scales[0], nlohmann::json::parse(R"({"low": 0, "high": 1.04})"));
    EXPECT_EQ(scales[1], nlohmann::json::parse(R"({"low": 90000, "high": 90400})"));
    EXPECT_TRUE(scales[2].contains("knee"));
  }
}

TEST_F(OldAligner, LabelsSounds) {
  for (const nlohmann::json& all : results("aligner-sound", "sounds, bands: 8", evaluate_both)) {
    EXPECT_EQ(all["evaluations"][0]["output"], nlohmann::json({"fall", "rise"}));
    EXPECT_EQ(all["evaluations"][1]["right"], 4);
  }
}

TEST_F(OldAligner, SavesAndExportsTheSoundsSettingsOnlyIfTheyAreStated) {
  const auto stated =
      nlohmann::json::parse(R"({"bands": 8, "top_frequency": 2000, "trim": true, "version": 1})");
  const std::string unstated =
      "{topology: aligner, data: {new: {file: new/sounds}}, script: [{evaluate: {data: new}}]}";
  results("aligner-sound", "sounds, top_frequency: 2000", evaluate_both);
  ASSERT_EQ(tapline({"rtl", "config.yaml", "--load", fixture(2, "aligner-sound"), "-o", "rtl"}).status, 0);
  EXPECT_EQ(nlohmann::json::parse(read("rtl/encoding.json"))["cs"]["sound"], stated);
  EXPECT_EQ(result(unstated, {"--load", "m"})["data"]["new"]["sound"], stated);
  result(unstated, {"--load", fixture(2, "aligner-sound"), "--save", "guessed"});
  EXPECT_NE(run(unstated, {"--load", "guessed"}).err.find("4000 is assumed"), std::string::npos);
}

TEST_F(OldAligner, ForecastsASeriesInItsUnits) {
  for (const nlohmann::json& all : results("aligner-series", "series.csv", "[{predict: {data: new}}]")) {
    // -1.5 to 3.6 is 255 steps of 0.02, so each learned value is a level.
    for (std::size_t step = 0; const double next : {2.5, -0.5, -1.5, 3.6}) {
      EXPECT_NEAR(all["predictions"][0]["values"][step][0], next, 1e-6);
      EXPECT_EQ(all["predictions"][0]["novelty"][step++], 0);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(OldMemories, OfPatterns, ::testing::ValuesIn(old_memories()), [](const auto& each) {
  std::string name = each.param.file;
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace
}  // namespace tapline::testing
