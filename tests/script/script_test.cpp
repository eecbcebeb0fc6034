#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "tests/support/paths.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing {
namespace {

using nlohmann::json;

json result_of(const std::string& script, const std::vector<std::string>& arguments = {}) {
  return Sandbox{}.result("topology: mann\nscript:\n" + script, arguments);
}

TEST(Paper1999, RecallsEveryCueOfFigure5) {
  const std::vector<std::pair<std::string, std::string>> figure{
      {"BCDEFGHIA", "steps"}, {"", "ambiguous"},      {"23456I", "steps"},
      {"ABCDEFGHI", "steps"}, {"EFGHIABCD", "steps"}, {"", "unknown"},
      {"6I2345", "steps"},    {"23456I", "steps"},    {"NJOPJKLJM", "steps"}};
  for (int seed = 1; seed <= 10; ++seed) {
    const json recalls = Sandbox{}.result(read_file(source_path("configs/paper-1999.yaml")),
                                          {"--set", "seed=" + std::to_string(seed)})["recalls"];
    ASSERT_EQ(recalls.size(), figure.size());
    for (std::size_t cue = 0; cue < figure.size(); ++cue) {
      EXPECT_EQ(spelled(recalls[cue]), figure[cue].first);
      EXPECT_EQ(recalls[cue]["stop"], figure[cue].second);
    }
  }
}

TEST(Paper1999, EachNetworkLearnsTheAssociationsOfTable2) {
  // REFEREE, by delay: what follows R, E and F, in the order first seen.
  const std::vector<json> table{R"([["E"], ["F", "R", "E"], ["E"]])"_json,
                                R"([["F", "E"], ["E"], ["R"]])"_json, R"([["E"], ["R", "E"], ["E"]])"_json};
  for (std::size_t delay = 1; delay <= table.size(); ++delay) {
    std::string gaps;
    for (std::size_t step = 0; step < delay; ++step) gaps += ", null";
    std::string config =
        "topology:\n  modules: {net: {kind: mcpn}, line: {kind: delay_line, steps: " + std::to_string(delay) +
        "}}\n" + R"(
  connections: [cs -> line.in, line.out -> net.cs, us -> net.us, net.out -> sets]
script:
  - {learn: REFEREE, end: open}
)";
    for (const char* letter : {"R", "E", "F"}) config += "  - list: [" + (letter + gaps) + "]\n";
    const json lists = Sandbox{}.result(config)["lists"];
    for (std::size_t cue = 0; cue < 3; ++cue) EXPECT_EQ(lists[cue]["output"], table[delay - 1][cue]) << delay;
  }
}

TEST(RealData, RecallsAllOfFashionMnistInLittleMemory) {
  const MeasuredRun ran = Sandbox().measure({"run", source_path("configs/fashion.yaml"), "--json"});
  ASSERT_EQ(ran.status, 0) << ran.err;
  const json recall = json::parse(ran.out)["recalls"][0];
  ASSERT_EQ(recall["output"].size(), 59'997U);
  for (std::size_t index = 0; index < 59'997; ++index)
    ASSERT_EQ(recall["output"][index], std::to_string(index + 3));
  EXPECT_EQ(recall["stop"], "end");
  EXPECT_TRUE(sanitized || ran.peak_bytes < 3ULL * 60'000 * 784) << ran.peak_bytes;
}

TEST(Script, StopsAtStepsEvenIfTheEndIsNext) {
  const json recalls = result_of(R"(
  - learn: ABC
  - {recall: A, steps: 2}
  - {recall: A, steps: 3}
  - {learn: XY, cyclic: true, presentations: 4}
  - recall: X
)")["recalls"];
  EXPECT_EQ(recalls[0]["stop"], "steps");
  EXPECT_EQ(recalls[1]["stop"], "end");
  EXPECT_EQ(spelled(recalls[2]), "YXYXY") << "five frames were learned";
}

TEST(Script, AnUnmetExpectGivesStatus1) {
  for (const char* entry :
       {"{recall: A, expect: B}", "{recall: A, expect: BCC}", "{recall: A, expect_stop: steps}",
        "{recall: A, expect: BD, expect_stop: end}", "{predict: AB, expect: [B, null]}"}) {
    EXPECT_EQ(Sandbox{}.run(std::string{"topology: mann\nscript: [{learn: ABC}, "} + entry + "]").status, 1)
        << entry;
  }
}

TEST(Script, NamesAreReadAsTyped) {
  const json result = Sandbox{}.result(R"(
topology: mann
patterns: {random: {size: 100, active: 20}}
script:
  - learn: [Y, N, NO, ON, "null", 010]
  - learn: 0123
  - recall: Y
  - {recall: 0, steps: 010}
)");
  EXPECT_EQ(result["recalls"][0]["output"], R"(["N", "NO", "ON", "null", "010"])"_json);
  EXPECT_EQ(spelled(result["recalls"][1]), "123");
}

TEST(Script, NoiseDoesNotDependOnEarlierDraws) {
  const auto last = [](const std::string& earlier) {
    return result_of(
        "  - {learn: ABCDEFGHIJKL, cyclic: true}\n  - {predict: " + earlier +
        ", noise: 0.3}\n  - {predict: ABCDEFGHIJKLABCDEFGHIJKL, noise: 0.24}\n")["predictions"][1]["output"];
  };
  const json answers = last("A");
  EXPECT_EQ(last("ABCDEFG"), answers);
  const auto declined = std::count(answers.begin(), answers.end(), json{});
  EXPECT_TRUE(declined > 0 && declined < 24) << "the noise must decide some answers: " << answers;
}

TEST(Script, TextFilesReadAlikeHoweverTheyWereSaved) {
  for (const char* text : {"ab c\nd",
                           "\xEF\xBB\xBF"
                           "ab c\r\nd",
                           "ab c\rd"}) {
    const Sandbox sandbox;
    sandbox.write("story.txt", text);
    const std::string start =
        "topology: mann\npatterns: {random: {size: 100, active: 20}}\nscript:\n  - learn: ";
    const auto after_a = [&](const std::string& sequence) {
      return spelled(sandbox.result(start + sequence + "\n  - recall: a")["recalls"][0]);
    };
    EXPECT_EQ(after_a("{text_file: story.txt}"), "b c\nd");
    EXPECT_EQ(after_a("{text_file: story.txt, white_space: collapse}"), "b c d");
    EXPECT_EQ(after_a("{lines: story.txt}"), "b c");
  }
}

TEST(Script, EvaluateCountsEveryPositionOnce) {
  // With one network, B leads to both C and D. The cues are A, B, C, then X, B, D.
  const json counts = result_of(R"(
  - learn: ABC
  - learn: XBD
  - {evaluate: all, cue_length: 1}
  - {evaluate: all, cue_length: 1, steps: 5}
  - {evaluate: 4, cue_length: 1, gap_rate: 1}
  - {evaluate: all, cue_length: 3}
)",
                                {"--set", "networks=1"})["evaluations"];
  const auto tally = [&](std::size_t entry) {
    const json& count = counts[entry];
    return std::vector<int>{count["right"], count["wrong"], count["ambiguous"], count["unknown"]};
  };
  EXPECT_EQ(tally(0), (std::vector{4, 0, 2, 0}));
  EXPECT_EQ(tally(1), (std::vector{2, 0, 4, 0}));
  EXPECT_EQ(tally(2), (std::vector{0, 0, 0, 4}));
  EXPECT_EQ(tally(3), (std::vector{2, 0, 0, 0}));
}

TEST(Script, EvaluateCountsAWrongFrame) {
  // There is room for A -> B alone, so the cue of the second sequence recalls B in place of C.
  const json counts =
      result_of("  - {learn: AB, end: open}\n  - {learn: AC, end: open}\n  - {evaluate: all, cue_length: 1}",
                {"--set", "net.association_capacity=1"})["evaluations"][0];
  EXPECT_EQ(counts["right"], 1);
  EXPECT_EQ(counts["wrong"], 1);
}

TEST(Script, SettingsReachTheScript) {
  const std::string script = "  - {learn: ABCD, cyclic: true}\n  - recall: A\n";
  EXPECT_EQ(spelled(result_of(script, {"--set", "script.2.steps=2"})["recalls"][0]), "BC");
  EXPECT_EQ(result_of(script, {"--set", "noise=0.5"})["recalls"][0]["stop"], "unknown");
}

TEST(Script, WhiteSpaceAtTheEndsOfLinesIsNotLearnedUnlessAskedFor) {
  const Sandbox box;
  box.write("words.txt", "  AB \r\n \t\nC  D\n");
  const auto recalled = [&](const std::string& form) {
    return spelled(box.result("topology: tracker\npatterns: {random: {size: 256}}\nscript: [learn: " + form +
                              ", recall: A]")["recalls"][0]);
  };
  EXPECT_EQ(recalled("{lines: words.txt}"), "B");
  EXPECT_EQ(recalled("{lines: words.txt, white_space: keep}"), "B ");
  EXPECT_EQ(recalled("{text_file: words.txt, white_space: trim}"), "B \n \t\nC  D");

  const auto refusal = [&](const std::string& form, const std::string& text) {
    box.write("words.txt", text);
    return box.run("topology: mann\nscript: [learn: {" + form + ": words.txt}]").err;
  };
  EXPECT_TRUE(holds(refusal("text_file", "ABC\n"), {"white_space: trim"}));
  EXPECT_TRUE(holds(refusal("lines", "AB\n\n  Cd\n"), {"words.txt:3:4:"}));
}

TEST(Script, ANameThatIsReadAsCharactersDrawsAWarning) {
  const auto messages = [](const std::string& cue) {
    return Sandbox{}
        .run("topology: mann\npatterns: {random: {size: 64}}\nscript: [learn: [cat, é], recall: " + cue + "]")
        .err;
  };
  EXPECT_TRUE(holds(messages("cat"), {"'cat' is read as one pattern a character"}));
  for (const char* cue : {"[cat]", "'cat'", "é", "'0..5'"}) EXPECT_EQ(messages(cue), "") << cue;
}

TEST(Script, ASlowClockDrawsNoWarning) {
  EXPECT_EQ(Sandbox{}.run("topology: mann\nclock: 1 us\nscript: [learn: AB]").err, "");
}

TEST(Script, BadInputGetsItsPlaceAndCause) {
  const std::vector<std::array<std::string, 3>> cases{
      {"script: [{lern: AB}]", "2:11", "did you mean 'learn'"},
      {"script: [{learn: AB, recall: A}]", "2:10", "both `learn` and `recall`"},
      {"script: [{learn: AB, steps: 2}]", "2:22", "steps"},
      {"script: [{learn: [A, null]}]", "2:18", "gap"},
      {"script: [{learn: ''}]", "2:18", "empty"},
      {"script: [{learn: AB, us: A}]", "2:26", "the US has 1 frames and the CS 2"},
      {"script: [{learn: AB, cyclic: true, end: open}]", "2:41", "no end"},
      {"script: [{recall: A, noise: 5}]", "2:29", "noise"},
      {"script: [{recall: A, steps: -1}]", "2:29", "steps"},
      {"script: [{recall: A, steps: 2.5}]", "2:29", "steps"},
      {"script: [{learn: {range: 0..4000000000}}]", "2:26", "at most"},
      {"script: [{learn: {random: {length: 5, vocabulary: 99}}}]", "2:51", "0..35"},
      {"script: [{learn: AB, name: ab}, {recall: {slice: ab, range: 1..2}}]", "2:61", "range"},
      {"script: [{recall: {slice: ab}}]", "2:27", "no earlier sequence"},
      {"script: [{list: A}]", "2:10", "terminal `sets`"},
      {"script: [{learn: {random: {length: 1e5, vocabulary: 9}}, presentations: 1e6}]", "2:10", "limit"},
      {"script: [{learn: {text_file: missing.txt}}]", "2:30", "missing.txt"},
      {"script: [{learn: {line: a.txt}}]", "2:19", "did you mean 'lines'"},
      {"script: [{recall: [{lines: a.txt}]}]", "2:28", "only directly under `learn`"},
      {"script: [{learn: 0..5}]", "2:18", "{range: 0..5}"},
      {"script: [{learn: [A, 0..5]}]", "2:22", "{range: 0..5}"},
      {"script: [{learn: AB, label: x}]", "1:11", "such as `classifier`"},
      {"us_patterns: {random: {size: 9}}\nscript: []", "2:14", "a US of the CS's size"},
      {"energy: /dev/null\nscript: []", "2:9", "empty"},
      {"energy: {sram: {1000: 1, 1e3: 2}}\nscript: []", "2:31", "given twice"},
      {"clock: 0 ns\nscript: []", "2:8", "from 2 ps"},
      {"clock: 1\nscript: []", "2:8", "such as 2.5 ns"},
      {"energy: {ad: 1}\nscript: []", "2:10", "did you mean 'add'"},
  };
  for (const auto& [text, place, cause] : cases) {
    const ProcessResult ran = Sandbox{}.run("topology: mann\n" + text);
    EXPECT_EQ(ran.status, 2) << text;
    EXPECT_EQ(ran.out, "") << text;
    EXPECT_TRUE(holds(ran.err, {"config.yaml:" + place + ": ", cause})) << text;
  }
}

}  // namespace
}  // namespace tapline::testing
