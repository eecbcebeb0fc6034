#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <sstream>
#include <unordered_map>

#include "tests/exact/model.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing::exact {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

json analyzed(const Sandbox& sandbox, const std::string& config, std::vector<std::string> options = {}) {
  options.insert(options.begin(), {"analyze", sandbox.write("analyzed.yaml", config), "--json"});
  const ProcessResult run = sandbox.tapline(options);
  EXPECT_EQ(run.status, 0) << run.err;
  return json::parse(run.out);
}

/// Runs every step that has a cue as long as the longest delay.
json evaluated(const Sandbox& sandbox, const std::string& config, const json& delays) {
  const std::string entry = "- {evaluate: all, cue_length: " + delays.back().dump() + "}\n";
  return sandbox.result(config + entry, {"--set", "delays=" + delays.dump()})["evaluations"][0];
}

TEST(AnalyzeCommand, PredictsWhatTheSimulationThenDoes) {
  const Sandbox sandbox;
  for (int seed = 1; seed <= 12; ++seed) {
    const bool tagged = seed % 3 == 0;
    const std::string config =
        std::string{"topology: "} + (tagged ? "tagged" : "mann") + "\nseed: " + std::to_string(seed) + R"(
script:
- learn: {random: {length: 30, vocabulary: 12}}
- {learn: {random: {length: 23, vocabulary: 12}}, cyclic: true}
- {learn: {random: {length: 30, vocabulary: 12}}, end: open}
)";
    SCOPED_TRACE(config);
    const json delays = seed % 2 == 0 ? json{1, 2} : json{2, 5};
    const json analysis =
        analyzed(sandbox, config, {"--set", "delays=" + delays.dump(), "--longest-delay", "24"});
    const json trials = evaluated(sandbox, config, delays);
    EXPECT_EQ(trials["trials"], analysis["ambiguity"]["steps"]);
    EXPECT_EQ(trials["ambiguous"], analysis["ambiguity"]["ambiguous"]);
    EXPECT_EQ(trials["wrong"].get<int>() + trials["unknown"].get<int>(), 0);

    const int enough = analysis[tagged ? "degree" : "networks_needed"];
    EXPECT_EQ(evaluated(sandbox, config, one_to(enough))["accuracy"], 1);
    EXPECT_GT(evaluated(sandbox, config, one_to(enough - 1))["ambiguous"], 0);
    EXPECT_EQ(evaluated(sandbox, config, analysis["fewest_delays"]["delays"])["accuracy"], 1);
  }
}

TEST(AnalyzeCommand, ShowsTheContextAndRivalsOfAmbiguousSteps) {
  const Sandbox sandbox;
  const std::string config = "topology: mann\nset: {networks: 2}\nscript: [{learn: ABYACXDBX}]";
  const json step = analyzed(sandbox, config)["ambiguity"]["first"][0];
  EXPECT_EQ(
      step,
      json::parse(R"({"sequence": 0, "position": 2, "context": ["A", "B"], "right": "Y", "rivals": ["X"]})"));

  const std::string text = sandbox.tapline({"analyze", "analyzed.yaml"}).out;
  for (const char* part : {"2; tagged needs --set networks=2", "3; mann needs --set networks=3",
                           "proven smallest", "--set 'delays=[", R"("AB"     "Y"    "X")"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

TEST(AnalyzeCommand, CountsAmbiguousStepsOnlyByRulesThatItKnows) {
  const Sandbox sandbox;
  sandbox.write("c.yaml", "topology: mann\nscript: [{learn: ABYACXDBX}]");
  const auto expect = [&](const std::string& setting, const json& design, bool warns) {
    const ProcessResult run = sandbox.tapline({"analyze", "c.yaml", "--json", "--set", setting});
    const json ambiguity = json::parse(run.out).at("ambiguity");
    EXPECT_EQ(ambiguity.is_null() ? ambiguity : ambiguity.at("design"), design) << setting;
    EXPECT_EQ(run.err.find("the clean sequences, stored whole") != std::string::npos, warns) << setting;
  };
  expect("topology=mann", "mann", false);
  expect("topology=tagged", "tagged", false);
  expect("topology=tracker", nullptr, false);
  expect("net.capacity=3", "mann", true);
  for (const char* setting : {"topology=dystal", "topology=hopfield", "topology=focpn", "net_2.kind=dystal"})
    expect(setting, nullptr, true);
  EXPECT_THAT(sandbox.tapline({"analyze", "c.yaml", "--set", "topology=dystal"}).out,
              HasSubstr("not known, since vote (average_comparator)"));
}

TEST(AnalyzeCommand, GivesNullAndTheReasonWhereNoNumberIsEnough) {
  const Sandbox sandbox;
  const json analysis = analyzed(sandbox, "topology: mann\nscript: [{learn: ABC}, {learn: AB}]");
  EXPECT_TRUE(analysis.at("degree").is_null() && analysis.at("networks_needed").is_null());
  EXPECT_THAT(sandbox.tapline({"analyze", "analyzed.yaml"}).out,
              HasSubstr("no cue can finish 1 sequence (\"AB\")"));
}

TEST(AnalyzeCommand, CountsNamesWithIdenticalFramesAsOne) {
  const Sandbox sandbox;
  sandbox.write("frames.csv", "255,0,0\n0,255,0\n255,0,0\n0,0,255\n");
  EXPECT_EQ(
      analyzed(sandbox,
               "topology: mann\npatterns: {file: frames.csv}\nscript: [{learn: [0, 1, 2, 3]}]")["degree"],
      2);
}

TEST(AnalyzeCommand, NeverRoundsAmbiguousStepsToNone) {
  const Sandbox sandbox;
  sandbox.write("long.yaml", R"(topology: tagged
set: {networks: 1}
patterns: {random: {size: 64, active: 8}}
script: [{learn: {range: 0..9999}}, {learn: [5, 7], end: open}])");
  EXPECT_THAT(sandbox.tapline({"analyze", "long.yaml"}).out, HasSubstr("2 of 10,001 (<0.1%)"));
}

TEST(AnalyzeCommand, WarnsOfTwinsAmongTheUsPatterns) {
  const Sandbox sandbox;
  sandbox.write("twins.csv", "255,0\n255,0\n");
  sandbox.write("twins.yaml",
                "topology: associator\nus_patterns: {file: twins.csv}\nscript: [{learn: AB, us: [0, 1]}]");
  EXPECT_THAT(sandbox.tapline({"analyze", "twins.yaml"}).err, HasSubstr("'1' as '0'"));
}

TEST(AnalyzeCommand, RefusesBadOptionsAndAScriptThatLearnsNothing) {
  const Sandbox sandbox;
  sandbox.write("empty.yaml", "topology: mann\nscript: [{recall: A}]");
  const auto expect_refusal = [&](const std::vector<std::string>& arguments, const std::string& cause) {
    const ProcessResult run = sandbox.tapline(arguments);
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(cause));
  };
  expect_refusal({"analyze", "empty.yaml"}, "no `learn` entry");
  expect_refusal({"analyze", "empty.yaml", "--longest-delay", "0"}, "--longest-delay");
  expect_refusal({"analyze", "empty.yaml", "--effort", "much"}, "--effort");
}

std::string font_config(const std::string& topology) {
  return "topology: " + topology + "\npatterns: {font: " + wenquanyi_font + ", size: 11x11}\nscript:\n";
}

std::vector<std::string> words_in(const std::string& path) {
  std::istringstream text(read_file(path));
  return {std::istream_iterator<std::string>{text}, {}};
}

TEST(RealText, TrackerReplaysTheGplFromFortyNoisyCharacters) {
  const std::string path = "/usr/share/common-licenses/GPL-3";
  std::string text;
  for (const std::string& word : words_in(path)) text += (text.empty() ? "" : " ") + word;
  const std::string learn = "- {learn: {text_file: " + path + ", white_space: collapse}, name: gpl}\n";
  const Sandbox sandbox;
  const json recall = sandbox.result(font_config("tracker") + learn +
                                     "- {recall: {slice: gpl, range: 0..39}, noise: 0.05}")["recalls"][0];
  EXPECT_TRUE(spelled(recall) == text.substr(40));
  EXPECT_EQ(recall["stop"], "end");

  const json analysis = analyzed(sandbox, font_config("mann") + learn, {"--set", "networks=32"});
  const auto has_two_successors = [&](std::size_t length) {
    std::unordered_map<std::string_view, char> successors;
    for (std::size_t end = length; end <= text.size(); ++end) {
      if (successors.try_emplace(std::string_view{text}.substr(end - length, length), text[end])
              .first->second != text[end])
        return true;
    }
    return false;
  };
  EXPECT_EQ(analysis["degree"], 124);
  EXPECT_TRUE(has_two_successors(123) && !has_two_successors(124));
  EXPECT_NEAR(analysis["ambiguity"]["ambiguous"].get<double>() / analysis["ambiguity"]["steps"].get<double>(),
              0.95, 0.005);
}

/// Tells whether a text that occurs in some words does so only once.
class Concordance {
 public:
  explicit Concordance(const std::vector<std::string>& words) {
    for (const std::string& word : words) {
      for (std::size_t start = 0; start < word.size(); ++start) suffixes_.push_back(word.c_str() + start);
    }
    std::ranges::sort(suffixes_, less);
  }

  bool occurs_once(const std::string& text) const {
    const auto second = std::ranges::lower_bound(suffixes_, text.c_str(), less) + 1;
    return second == suffixes_.end() || !std::string_view{*second}.starts_with(text);
  }

 private:
  static bool less(const char* a, const char* b) { return std::strcmp(a, b) < 0; }

  std::vector<const char*> suffixes_;
};

TEST(RealText, TrackerReplaysWordsFromTheCuesThatAnalyzeGives) {
  std::vector<std::string> words = words_in("/usr/share/dict/american-english");
  std::erase_if(words, [](const std::string& word) {
    return word.size() < 6 || word.find_first_not_of("abcdefghijklmnopqrstuvwxyz") != std::string::npos;
  });
  ASSERT_EQ(words.size(), 55'963);
  std::string lines;
  for (const std::string& word : words) lines += word + "\n";
  const Sandbox sandbox;
  sandbox.write("words.txt", lines);
  std::string config = font_config("tracker") + "- learn: {lines: words.txt}\n";
  const json sequences = analyzed(sandbox, config)["sequences"];

  const Concordance concordance(words);
  std::vector<std::size_t> identifiable;
  for (std::size_t number = 0; number < words.size(); ++number) {
    ASSERT_EQ(sequences[number]["cue"].is_null(), !concordance.occurs_once(words[number])) << words[number];
    if (!sequences[number]["cue"].is_null()) identifiable.push_back(number);
  }
  Random random{1};
  std::vector<std::string> rests;
  while (rests.size() < 1000) {
    std::swap(identifiable[random.below(identifiable.size())], identifiable.back());
    const std::string& word = words[identifiable.back()];
    const std::string cue = spelled({{"output", sequences[identifiable.back()]["cue"]}});
    identifiable.pop_back();
    ASSERT_TRUE(word.starts_with(cue) && concordance.occurs_once(cue) &&
                !concordance.occurs_once(cue.substr(0, cue.size() - 1)))
        << word;
    config += "- recall: '" + cue + "'\n";
    rests.push_back(word.substr(cue.size()));
  }
  const json recalls = sandbox.result(config)["recalls"];
  for (std::size_t trial = 0; trial < rests.size(); ++trial) {
    ASSERT_EQ(spelled(recalls[trial]), rests[trial]);
    ASSERT_EQ(recalls[trial]["stop"], "end");
  }
}

}  // namespace
}  // namespace tapline::testing::exact
