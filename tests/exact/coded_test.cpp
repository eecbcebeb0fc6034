#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/exact/model.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing::exact {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view unlike_frames = "patterns: {random: {size: 256, active: 32}}\n";

/// What each recall and prediction said, without its cycles.
nlohmann::json said_in(const nlohmann::json& result) {
  nlohmann::json said;
  for (const auto& recall : result["recalls"]) said.push_back({recall["output"], recall["stop"]});
  for (const auto& prediction : result["predictions"])
    said.push_back({prediction["output"], prediction["answers"]});
  return said;
}

TEST(Coded, EqualsItsCoreOnCleanCues) {
  for (std::uint64_t seed = 0; seed < 45; ++seed) {
    Random random{seed, 9};
    const std::string core = std::array{"mann", "tagged", "tracker"}[seed % 3];
    const std::string delays =
        core == "tracker" ? "[1]" : std::array{"[1]", "[1, 2, 3]", "[1, 3, 7]", "[2, 4]"}[seed % 4];
    std::string script = fmt::format("{}script:\n", unlike_frames);
    Words words;
    for (int round = 0; round < 2; ++round) {
      const Words more = random_words(random, 14);
      words.insert(words.end(), more.begin(), more.end());
      script += learn_entries(more);
      for (int trial = 0; trial < 8; ++trial) {
        const std::string cue = random_cue(random, words);
        script += fmt::format("- predict: {}\n- {{recall: {}, steps: 12}}\n", yaml_list(cue),
                              yaml_list(cue.substr(0, 1 + trial)));
      }
    }
    const Sandbox sandbox;
    ASSERT_EQ(
        said_in(sandbox.result(
            fmt::format("topology: coded\nset: {{core: {}, delays: {}}}\n{}", core, delays, script))),
        said_in(sandbox.result(fmt::format("topology: {}\nset: {{delays: {}}}\n{}", core, delays, script))))
        << core << delays << "\n"
        << script;
  }
}

TEST(Coded, GivesThePapersRecallsWithEveryCoreAndSearchesOnlyForOutsideFrames) {
  for (const std::string core : {"mann", "tagged", "tracker"}) {
    const nlohmann::json result = Sandbox().result(read_file(source_path("configs/paper-1999.yaml")),
                                                   {"--set", "topology=coded", "--set", "core=" + core});
    // 24 frames are learned and the cues have 17. Each of the three cycles is primed for its longest delay.
    EXPECT_EQ(result["modules"]["dictionary"]["statistics"]["searches"],
              24 + 17 + (core == "tracker" ? 3 : 9));
    EXPECT_EQ(result["modules"]["dictionary"]["stored_bits"], 21 * 128);
  }
}

TEST(Coded, IsRightAsOftenAsMannOnTheTwentySequences) {
  std::string script =
      "patterns: {font: /usr/share/fonts/X11/misc/wenquanyi_9pt.pcf, size: 11x11}\nscript:\n";
  std::istringstream paper(read_file(source_path("configs/paper-1995.yaml")));
  for (std::string word; paper >> word;) {
    if (word.ends_with("learn:") && paper >> word)
      script += "- {learn: " + word.substr(0, word.find_first_of(",}")) + ", cyclic: true}\n";
  }
  for (const char* noise : {"0", "0.05", "0.1", "0.15", "0.2"})
    script += fmt::format("- {{evaluate: all, noise: {}}}\n", noise);
  const nlohmann::json coded = Sandbox().result("topology: coded\n" + script)["evaluations"];
  const nlohmann::json mann = Sandbox().result("topology: mann\n" + script)["evaluations"];
  for (std::size_t level = 0; level < 5; ++level) {
    EXPECT_EQ(coded[level]["trials"], 126);
    EXPECT_GE(coded[level]["right"], mann[level]["right"]) << level;
    EXPECT_EQ(coded[level]["wrong"], 0) << level;
  }
}

TEST(Coded, ATrackerHoldsEachFrameOnce) {
  const nlohmann::json result = Sandbox().result(R"(topology: coded
set: {core: tracker}
patterns: {random: {size: 100, active: 20}}
script: [learn: {range: 0..7999}, {recall: {range: 50..52}, noise: 0.05, steps: 40, expect: {range: 53..92}}]
)");
  EXPECT_EQ(result["modules"]["dictionary"]["stored_bits"], 8000 * 112);
  // 8,001 places take 501 rows of 16. Each has two codes of 13 bits, two flags and two bits for being a
  // candidate.
  EXPECT_EQ(result["modules"]["core.vote"]["stored_bits"], 501 * 16 * 30);
}

TEST(Coded, ASavedMemoryGoesOnAsIfNeverStoppedWhileItsCodesGrow) {
  const std::string first = "- {learn: ABC, cyclic: true}\n";
  const std::string second =
      "- learn: XABYZPQRS\n- predict: [C, A, null, C, A]\n- {recall: XAB, expect: YZPQRS}\n";
  const std::string both = first + second;
  for (const std::string core : {"mann", "tagged", "tracker"}) {
    const std::string design = fmt::format("topology: coded\nset: {{core: {}}}\nscript:\n", core);
    const Sandbox sandbox;
    sandbox.result(design + first, {"--save", "memory"});
    const nlohmann::json resumed = sandbox.result(design + second, {"--load", "memory"});
    const nlohmann::json whole = sandbox.result(design + both);
    EXPECT_EQ(said_in(resumed), said_in(whole));
    EXPECT_EQ(resumed["recalls"][0]["cycles"], whole["recalls"][0]["cycles"]);
    EXPECT_THAT(sandbox.run(design + second, {"--load", "memory", "--set", "dictionary.capacity=2"}).err,
                HasSubstr("needs a `capacity` of 3"));
  }
}

TEST(Coded, AFullDictionaryNeverTakesOneFrameForAnother) {
  for (const std::string core : {"mann", "tagged", "tracker"}) {
    const ProcessResult run = Sandbox().run(fmt::format(R"(topology: coded
set: {{core: {}, dictionary.capacity: 3}}
{}script:
- learn: ABCDE
- {{recall: A, expect: BC, expect_stop: unknown}}
- {{recall: X, expect: [], expect_stop: unknown}}
)",
                                                        core, unlike_frames));
    EXPECT_EQ(run.status, 0) << run.out;
    EXPECT_THAT(run.err, HasSubstr("dictionary: full, so it refused 2 frames"));
  }
}

TEST(Coded, CodesAndFramesCannotStandInForEachOther) {
  const auto refusal = [](const std::string& config) {
    const ProcessResult run = Sandbox().run(config + "\nscript: [learn: AB]");
    return run.status == 2 ? run.err : "";
  };
  EXPECT_THAT(refusal("topology: coded\nset: {core: dystal}"),
              HasSubstr("core.net_1: a dystal works on pixels"));
  EXPECT_THAT(refusal("topology: coded\nset: {core.net.vigilance: 0.8}"),
              HasSubstr("no use for `vigilance`; set the dictionary's"));
  EXPECT_THAT(refusal("topology: {modules: {t: {kind: code_tracker}}, connections: [cs -> t.cs, us -> t.us, "
                      "t.out -> answer]}"),
              HasSubstr("needs a dictionary's codes"));
  EXPECT_THAT(refusal(R"(topology:
  modules: {d: {kind: dictionary}}
  connections: [cs -> d.cs, us -> d.us, 'd.cs_code -> d.out_code, out', d.us_code -> d.answer_code])"),
              HasSubstr("'out' is for frames, but is wired to the codes of 'd'"));
}

}  // namespace
}  // namespace tapline::testing::exact
