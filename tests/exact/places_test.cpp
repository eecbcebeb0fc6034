#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "modules/comparators/places/offers.hpp"
#include "modules/comparators/places/place_map.hpp"
#include "sim/memory/memory.hpp"
#include "tests/exact/model.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"

namespace tapline::testing::exact {
namespace {

using nlohmann::json;

/// Codes so unlike that a frame which was not learned matches nothing.
std::string config_of(const std::string& topology, const std::string& script,
                      const std::vector<int>& delays = {1}) {
  return "topology: " + topology + "\nset: {delays: " + json(delays).dump() +
         "}\npatterns: {random: {size: 256, active: 32}}\nscript:\n" + script;
}

char letter_for(const std::string& content) {
  return std::map<std::string, char>{{"end", end_marker}, {"unknown", '?'}, {"ambiguous", '*'}}.at(content);
}

/// In the letters of `vote_on_places`.
std::string answers_of(const json& prediction) {
  std::string answers = spelled(prediction);
  for (std::size_t at = 0; at < answers.size(); ++at) {
    if (prediction["answers"][at] != "frame") answers[at] = letter_for(prediction["answers"][at]);
  }
  return answers;
}

std::string replay_of(const json& recall) {
  return spelled(recall) + (recall["stop"] == "steps" ? "" : std::string{letter_for(recall["stop"])});
}

/// Learning and recall alternate, so that lists of places grow after they were first offered.
void expect_votes_of_model(const std::string& topology, std::uint64_t seed, const std::vector<int>& delays) {
  Random random{seed};
  Words words;
  std::string script;
  std::vector<std::string> expected;
  for (int round = 0; round < 2; ++round) {
    const Words more = random_words(random, 14);
    words.insert(words.end(), more.begin(), more.end());
    script += learn_entries(more);
    for (int trial = 0; trial < 10; ++trial) {
      const std::string cue = random_cue(random, words);
      script += "- predict: " + yaml_list(cue) + "\n";
      std::string& answers = expected.emplace_back();
      if (topology == "tracker") answers = track(words, cue);
      for (std::size_t length = answers.size() + 1; length <= cue.size(); ++length)
        answers += vote_on_places(words, cue.substr(0, length), delays);
    }
  }
  const json result = Sandbox().result(config_of(topology, script, delays));
  for (std::size_t trial = 0; trial < expected.size(); ++trial) {
    ASSERT_EQ(answers_of(result["predictions"][trial]), expected[trial]) << "prediction " << trial << "\n"
                                                                         << script;
  }
}

TEST(Tagged, VotesAsTheRulesSayOnSpoiltCues) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    expect_votes_of_model("tagged", seed,
                          seed % 4 == 0 ? std::vector{1, 3, 7} : one_to(1 + static_cast<int>(seed % 5)));
  }
}

TEST(Tracker, FollowsTheRuleOnSpoiltCues) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) expect_votes_of_model("tracker", seed, {1});
}

// Each evaluation takes long enough for the module to build its index, which the next `learn` outdates.
TEST(Places, FollowTheirRulesOnRepetitiveSequences) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random{seed, 10};
    const bool tracks = seed % 2 == 0;
    const std::vector<int> delays = tracks ? one_to(1) : std::vector{1, 2, 4, 5};
    Words words;
    std::string script;
    std::vector<std::string> expected;
    for (int trial = 0; trial < 8; ++trial) {
      if (trial % 4 == 0) script += learn_entries({words.emplace_back(repetitive_word(random, 600))});
      if (trial % 4 == 1) script += "- {evaluate: all, cue_length: 6}\n";
      const std::string cue = long_cue(random, words, 30);
      script += "- predict: " + yaml_list(cue) + "\n";
      std::string& answers = expected.emplace_back(tracks ? track(words, cue) : "");
      while (answers.size() < cue.size())
        answers += vote_on_places(words, cue.substr(0, answers.size() + 1), delays);
    }
    const std::string core = tracks ? "tracker" : "tagged";
    const json result = seed % 4 < 2
                            ? Sandbox().result(config_of(core, script, delays))
                            : Sandbox().result(config_of("coded", script, delays), {"--set", "core=" + core});
    for (std::size_t trial = 0; trial < expected.size(); ++trial)
      ASSERT_EQ(answers_of(result["predictions"][trial]), expected[trial]) << seed << " " << trial;
  }
}

std::string continuation(const Word& word, int position, int most) {
  std::string rest;
  for (; std::ssize(rest) < most && (word.cyclic() || position < word.places()); ++position)
    rest += word.target(position);
  return rest;
}

TEST(Tagged, RecallsEverySequenceWithAsManyNetworksAsItsDegree) {
  int recalls = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random{seed, 5};
    const Words words = random_words(random, 16);
    const std::optional<int> degree = degree_of(words);
    if (!degree) continue;
    std::string script = learn_entries(words);
    std::vector<std::string> expected;
    for (const auto [word, position] : steps_after(words, *degree)) {
      expected.push_back(continuation(words[word], position, 20));
      script += "- {recall: " + yaml_list(*words[word].context(position, *degree)) +
                ", noise: 0.05, steps: " + std::to_string(expected.back().size()) + "}\n";
    }
    const json result = Sandbox().result(config_of("tagged", script, one_to(*degree)));
    for (std::size_t trial = 0; trial < expected.size(); ++trial, ++recalls) {
      ASSERT_EQ(replay_of(result["recalls"][trial]), expected[trial]) << script;
    }
  }
  EXPECT_GT(recalls, 200);
}

/// What all occurrences of the cue go on with, and `*` where they part.
std::string common_continuation(const Words& words, const std::string& cue, int most) {
  std::set<std::string> rests;
  for (const auto [word, end] : occurrences(words, cue)) rests.insert(continuation(words[word], end, most));
  const std::string& first = *rests.begin();
  const auto parting = std::ranges::mismatch(first, *rests.rbegin()).in1;
  return rests.size() == 1 ? first : std::string{first.begin(), parting} + '*';
}

TEST(Tracker, StopsExactlyWhereTheOccurrencesOfItsCuePart) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random{seed, 6};
    Words words = random_words(random, 16);
    for (Word& word : words) word.ending = word.cyclic() ? Ending::cyclic : Ending::marker;
    std::string script = learn_entries(words);
    std::vector<std::string> expected;
    for (const int length : {1, 2, 3, 5}) {
      for (const auto [word, position] : steps_after(words, length)) {
        const std::string cue = *words[word].context(position, length);
        expected.push_back(common_continuation(words, cue, 20));
        script += "- {recall: " + yaml_list(cue) + ", noise: 0.05, steps: 20}\n";
      }
    }
    const json result = Sandbox().result(config_of("tracker", script));
    for (std::size_t trial = 0; trial < expected.size(); ++trial) {
      ASSERT_EQ(replay_of(result["recalls"][trial]), expected[trial]) << "recall " << trial << "\n" << script;
    }
  }
}

TEST(Tracker, FindsItsPlaceAgain) {
  const std::string script = R"(
- learn: ABCDEFGHIJKLMNOP
- learn: '123456789'
- {recall: ABCDEFGIJ, expect: KLMNOP, expect_stop: end}
- {recall: ABCDEFG123, expect: '456789', expect_stop: end}
- predict: ZYXWVUTS12345678)";
  for (const std::string& config : {config_of("tracker", script), config_of("coded", script)}) {
    const std::vector<std::string> options{
        "--set", config.starts_with("topology: coded") ? "core=tracker" : "networks=1"};
    EXPECT_EQ(answers_of(Sandbox().result(config, options)["predictions"][0]), "?????????3456789");
  }
}

/// 40 frames of a text with one edit after the 20th, and where the frames that are right again begin.
std::pair<std::string, std::size_t> edited_stream(Random& random, const Words& words, int edit) {
  const std::size_t start = random.below(250);
  const std::string before = words[0].cs.substr(start, 20);
  const auto after = [&](std::size_t skipped) { return words[0].cs.substr(start + skipped, 20); };
  const char letter = words[0].cs[random.below(300)];
  return std::vector<std::pair<std::string, std::size_t>>{{before + after(21), 20},
                                                          {before + after(19), 20},
                                                          {before + words[1].cs.substr(start, 20), 20},
                                                          {before + letter + after(20), 21},
                                                          {before + letter + after(21), 21},
                                                          {before + 'Z' + after(20), 21},
                                                          {before + 'Z' + after(21), 21}}[edit];
}

// Few letters make chance matches common, and those are what could mislead it.
TEST(Tracker, IsWrongAtMostOnceAfterAnEditAndThenRightAgain) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Random random{seed, 7};
    Words words(2);
    for (Word& word : words) {
      while (word.cs.size() < 300) word.cs += static_cast<char>('A' + random.below(3 + 4 * seed));
    }
    std::string script = learn_entries(words);
    std::vector<std::pair<std::string, std::size_t>> streams;
    for (int trial = 0; trial < 70; ++trial)
      script += "- predict: " + streams.emplace_back(edited_stream(random, words, trial % 7)).first + "\n";
    const json result = Sandbox().result(config_of("tracker", script));
    for (std::size_t trial = 0; trial < streams.size(); ++trial) {
      const auto& [stream, resumes] = streams[trial];
      const std::string answers = answers_of(result["predictions"][trial]);
      ASSERT_EQ(answers, track(words, stream));
      std::size_t wrong = 0;
      for (std::size_t at = 20; at + 1 < stream.size(); ++at)
        wrong += answers[at] != stream[at + 1] && answers[at] != '?' && answers[at] != '*' ? 1 : 0;
      EXPECT_LE(wrong, 1) << stream << " " << answers;
      // The frames since the edit are enough to tell once, without the first, they occur only in one place.
      const std::size_t last = stream.size() - 2;
      ASSERT_EQ(occurrences(words, stream.substr(resumes + 1, last - resumes)).size(), 1);
      EXPECT_EQ(answers[last], stream.back()) << stream << " " << answers;
    }
  }
}

TEST(Tracker, CandidatesDoNotRunOnIntoTheNextSequence) {
  const json result = Sandbox().result(config_of("tracker", R"(
- {learn: ABCDEF, end: open}
- {learn: GHIJ, end: open}
- predict: [A, B, C, D, E, F, null, null]
- predict: ABCDEFG)"));
  EXPECT_EQ(answers_of(result["predictions"][0]), "BCDEF???");
  EXPECT_EQ(answers_of(result["predictions"][1]), "BCDEF?H");
}

TEST(Places, CostWhatTheManualWorksOut) {
  const std::string script = "\nscript: [{learn: ABAC}, {recall: AB, expect: AC, expect_stop: end}]";
  // A frame passes in 8 cycles and takes 128 bits. The five places are one row, so a sweep takes 4 cycles.
  const json tracker = Sandbox().result("topology: tracker" + script)["modules"]["vote"];
  const int learning = 5 * 3 + (1 + 9) + (16 + 1 + 9) + (24 + 1) + (24 + 1 + 9);
  // After a blank, then A with two places, B, A again and C. The last gives the end, and the others a frame.
  const int recall = 3 + (2 + 2 + 2 + 4 + 1) + (2 + 2 + 4 + 1 + 9) + (4 + 2 + 4 + 1 + 9) + (2 + 2 + 4 + 1);
  EXPECT_EQ(tracker["busy_cycles"], 3 * 3 + learning + recall);
  // A row has 16 places, each with one of 4 + 2 patterns, two flags, two bits as a candidate and a mark.
  EXPECT_EQ(tracker["stored_bits"], 3 * 128 + 16 * (3 + 5));
  const json tagged = Sandbox().result("topology: tagged\nset: {networks: 2}" + script)["modules"]["vote"];
  EXPECT_EQ(tagged["busy_cycles"], 8 * 3 + (4 + 23 + 40 + 40 + 32));
  EXPECT_EQ(tagged["stored_bits"], 16 * 2 + 128);
}

TEST(Places, BothDesignsGiveThePapersRecalls) {
  for (const std::string topology : {"tagged", "tracker"}) {
    for (const std::string config : {"paper-1999", "referee"}) {
      const ProcessResult run = Sandbox().tapline(
          {"run", source_path("configs/" + config + ".yaml"), "--set", "topology=" + topology});
      EXPECT_EQ(run.status, 0) << run.out << run.err;
    }
  }
}

TEST(Places, NoisyTrainingGivesCleanFramesEvenAfterAGap) {
  const std::string script = R"(
- {learn: ABCABD, noise: 0.02, presentations: 9}
- {recall: [A, B, C], expect: ABD, expect_stop: end}
- {recall: [B, C, null], expect: BD, expect_stop: end}
- {recall: [A], expect: B, expect_stop: ambiguous})";
  for (const std::string& config : {config_of("tagged", script, {1, 2, 3}), config_of("tracker", script)}) {
    const ProcessResult run = Sandbox().run(config, {"--set", "net.vigilance=0.7"});
    EXPECT_EQ(run.status, 0) << run.out << run.err;
  }
}

TEST(Places, ASavedMemoryGoesOnAsIfNeverStopped) {
  const std::string first = "- {learn: ABCABD, cyclic: true}\n- learn: XABY\n";
  const std::string second =
      "- learn: QABR\n- predict: [C, A, null, D, A, B]\n- predict: XABY\n- predict: QAB\n";
  for (const auto& [topology, delays] : {std::pair{"tagged", one_to(3)}, {"tracker", {1}}}) {
    const Sandbox sandbox;
    sandbox.result(config_of(topology, first, delays), {"--save", "memory"});
    const json resumed = sandbox.result(config_of(topology, second, delays), {"--load", "memory"});
    const json whole = sandbox.result(config_of(topology, first + second, delays));
    const std::vector<std::string> expected{"ABDABC", "ABY$", "ABR"};
    for (std::size_t trial = 0; trial < expected.size(); ++trial) {
      EXPECT_EQ(answers_of(resumed["predictions"][trial]), expected[trial]);
      EXPECT_EQ(resumed["predictions"][trial]["cycles"], whole["predictions"][trial]["cycles"]);
    }
  }
}

TEST(Places, ASavedMemoryHoldsEveryCounterThatItClaims) {
  const Sandbox sandbox;
  sandbox.result(config_of("tagged", "- learn: ABCAB\n"), {"--save", "memory"});
  FrameStores stores;
  const State vote = decode_memory(sandbox.read("memory"), stores, {}).states.back();
  EXPECT_EQ(vote, (State{{{"counters", Wholes(6)}}}));
}

TEST(Places, SavedArraysAreNotTrusted) {
  const auto load = [](const Wholes& lengths, const Wholes& cyclic) {
    PlaceMap().load({{{"run_lengths", lengths}, {"run_cyclic", cyclic}}}, 5);
  };
  EXPECT_NO_THROW(load({2, 3}, {0, 1}));
  for (const Wholes& lengths : {Wholes{2, 2}, {5, 0}, {6, ~0ULL}, {5}})
    EXPECT_THROW(load(lengths, {0, 1}), InputError);
  for (const std::vector<Place>& places : {std::vector<Place>{}, {5}, {2, 2}, {9, 1}}) {
    EXPECT_THROW(check_places(places, 5), InputError);
  }
}

TEST(Tracker, RecallsALongSequenceWithRepeatsFromACueWithMovedBits) {
  const ProcessResult run = Sandbox().run(R"(topology: tracker
patterns: {random: {size: 100, active: 5}}
script:
- {learn: {random: {length: 100000, vocabulary: 50000}}, name: all}
- {recall: {slice: all, range: 50000..50004}, move: 1, expect: {slice: all, range: 50005..99999}, expect_stop: end})");
  EXPECT_EQ(run.status, 0) << run.err;
}

TEST(Tracker, HearsOneNetworkAndSaysSo) {
  const ProcessResult run =
      Sandbox().run(config_of("tracker", "- learn: REFEREE\n- {recall: REF, expect: EREE}", {3, 1}));
  EXPECT_EQ(run.status, 0);
  EXPECT_NE(run.err.find("ignores all but the one with the shortest delay"), std::string::npos) << run.err;
}

TEST(Classifier, NamesTheSequenceOfAFragmentOrDeclines) {
  const json result = Sandbox().result(read_file(source_path("configs/classify.yaml")));
  std::string answers;
  for (const json& entry : result["classifications"]) {
    answers += entry[entry["label"].is_null() ? "answer" : "label"].get<std::string>() + " ";
  }
  EXPECT_EQ(answers, "alphabet digits detours detours ambiguous unknown ");
}

TEST(Classifier, IsNotSwayedByAChanceMatchAtTheEndNorByADroppedFrame) {
  const ProcessResult run = Sandbox().run(R"(topology: classifier
script:
- {learn: ABCDEFGHI, label: letters}
- {classify: HFDBIGABC, expect: null}
- {classify: ABCDFGH, expect: letters})");
  EXPECT_EQ(run.status, 0) << run.out;
}

TEST(Classifier, NamesEveryNoisyFragmentAsLongAsTheDegree) {
  // The same letters in three orders: no one frame says anything.
  const std::string config = R"(topology: classifier
script:
- {learn: ABCDEF, label: up}
- {learn: FEDCBA, label: down}
- {learn: ACEBFD, label: mixed, cyclic: true}
- {evaluate: all, cue_length: 2, noise: 0.05}
- {evaluate: all, cue_length: 1})";
  const Sandbox sandbox;
  const json evaluations = sandbox.result(config)["evaluations"];
  EXPECT_EQ(evaluations[0]["right"], 5 + 5 + 6);
  EXPECT_EQ(evaluations[1]["ambiguous"], 18);
  EXPECT_EQ(json::parse(sandbox.tapline({"analyze", "config.yaml", "--json"}).out)["degree"], 2);
}

}  // namespace
}  // namespace tapline::testing::exact
