#include "sim/analysis/analysis.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/analysis/rivals.hpp"
#include "tests/exact/model.hpp"

namespace tapline::testing::exact {
namespace {

/// A letter's code serves as its frame.
Sequence frames_of(const std::string& letters) {
  Sequence sequence;
  for (const char letter : letters) sequence.push_back(FrameId{static_cast<unsigned char>(letter)});
  return sequence;
}

Analysis analysis_of(const Words& words, const AnalysisRequest& request = {}) {
  std::vector<StoredSequence> stored;
  for (const Word& word : words) stored.push_back({frames_of(word.cs), frames_of(word.us), word.ending});
  std::vector<const StoredSequence*> sequences(stored.size());
  std::ranges::transform(stored, sequences.begin(), [](const StoredSequence& sequence) { return &sequence; });
  return analyze(sequences, request);
}

char letter_of(FrameId target) { return target == no_frame ? end_marker : static_cast<char>(target); }

std::string random_letters(Random& random, int length, int letters, int first = 'A') {
  std::string text;
  for (int left = length; left > 0; --left) text += static_cast<char>(first + random.below(letters));
  return text;
}

/// Each cycle cut to its period, and each word once.
Words distinct(const Words& words) {
  Words kept;
  for (Word word : words) {
    if (word.cyclic()) word.cs.resize((word.cs + word.cs).find(word.cs, 1));
    const auto same = [&](const Word& other) {
      return other.ending == word.ending && other.cs.size() == word.cs.size() &&
             (word.cyclic() ? other.cs + other.cs : other.cs).find(word.cs) != std::string::npos;
    };
    if (std::ranges::none_of(kept, same)) kept.push_back(word);
  }
  return kept;
}

std::optional<int> needed_by_trial(const Words& words, int most) {
  if (!degree_of(words)) return std::nullopt;
  for (int networks = 1; networks <= most; ++networks) {
    if (mann_rivals(words, one_to(networks)).empty()) return networks;
  }
  return std::nullopt;
}

TEST(Analysis, GivesThePublishedCounterexamples) {
  const auto figures = [](const Word& word) {
    const Analysis analysis = analysis_of({word});
    EXPECT_EQ(analysis.degree, degree_of({word}));
    EXPECT_EQ(analysis.needed.networks, needed_by_trial({word}, 20));
    return std::pair<int, int>{analysis.degree.value_or(0), analysis.needed.networks.value_or(0)};
  };
  EXPECT_EQ(figures({"ABYACXDBX"}), std::pair(2, 3));
  EXPECT_EQ(figures({"AABA"}), std::pair(2, 3));
  EXPECT_EQ(figures({"REFEREE", Ending::open}), std::pair(3, 3));
  EXPECT_EQ(figures({"REFEREE"}), std::pair(3, 5));
}

TEST(Analysis, SaysWhenNoNumberIsEnough) {
  const Analysis inside = analysis_of({{"ABC"}, {"AB"}});
  EXPECT_FALSE(inside.degree || inside.needed.networks || inside.choice || inside.identities[1].cue);
  EXPECT_EQ(inside.unfinished, std::vector<std::size_t>{1});

  // After AB, the network of delay 2 has C from AXC, and that of delay 1 has it from YBC.
  EXPECT_EQ(analysis_of({{"AXC"}, {"YBC"}, {"AB"}}).needed.unfinished, std::vector<std::size_t>{2});

  // One frame never tells these cycles apart, however far back it is, though two do.
  const Analysis labelled = analysis_of({{"ABC", Ending::cyclic, "XXX"}, {"ACB", Ending::cyclic, "YYY"}});
  EXPECT_EQ(labelled.degree, 2);
  EXPECT_TRUE(labelled.needed.settled && !labelled.needed.networks);
}

TEST(Analysis, DegreeAndNetworksNeededAreThoseOfTheDefinitions) {
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    Random random{seed};
    Words words = random_words(random, seed % 3 == 0 ? 4 : 9);
    if (seed % 3 == 0) {
      for (Word& word : words) word.us = random_letters(random, static_cast<int>(word.cs.size()), 2);
    }
    SCOPED_TRACE(learn_entries(words));
    const Analysis analysis = analysis_of(words);
    ASSERT_EQ(analysis.degree, degree_of(words));
    ASSERT_TRUE(analysis.needed.settled);
    // More networks never do worse. Only the short words with a US of their own can defeat every number.
    const int needed = static_cast<int>(analysis.needed.networks.value_or(0));
    if (needed == 0) {
      ASSERT_TRUE(!analysis.degree || (seed % 3 == 0 && !mann_rivals(words, one_to(34)).empty()));
    } else {
      ASSERT_TRUE(analysis.degree && mann_rivals(words, one_to(needed)).empty());
      ASSERT_TRUE(needed == 1 || !mann_rivals(words, one_to(needed - 1)).empty());
    }
  }
}

// Letters are too few for the many batches in which the sieve lists steps by their rarest frame.
TEST(Analysis, FindsTheRivalsAmongManyWordsOfWhichAFewAreCommon) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    Random random{seed, 11};
    StoredSequence text{.ending = Ending::open};
    while (text.cs.size() < 2500)
      text.cs.push_back(static_cast<FrameId>(static_cast<std::uint32_t>(std::pow(2000, random.unit()))));
    const Delays delays = std::vector<Delays>{{2}, {1, 2, 3}, {1, 3, 4, 6, 7}}[seed % 3];
    std::map<std::pair<Distance, FrameId>, std::set<FrameId>> offers;
    for (const Distance delay : delays) {
      for (std::size_t at = delay; at < text.cs.size(); ++at)
        offers[{delay, text.cs[at - delay]}].insert(text.cs[at]);
    }
    std::map<std::size_t, std::set<FrameId>> expected;
    for (std::size_t at = delays.back(); at < text.cs.size(); ++at) {
      for (const FrameId word : offers[{delays[0], text.cs[at - delays[0]]}]) {
        const auto offered = [&](Distance delay) {
          return offers[{delay, text.cs[at - delay]}].contains(word);
        };
        if (word != text.cs[at] && std::ranges::all_of(delays, offered)) expected[at].insert(word);
      }
    }
    const std::array<const StoredSequence*, 1> sequences{&text};
    const Ambiguity found =
        *analyze(sequences, {.delays = delays, .longest_delay = 1, .examples = 100}).ambiguity;
    ASSERT_EQ(found.ambiguous, expected.size());
    ASSERT_EQ(found.first.size(), 100);
    auto next = expected.begin();
    for (const AmbiguousStep& step : found.first) {
      ASSERT_EQ(step.position, next->first);
      ASSERT_EQ(std::set(step.rivals.begin(), step.rivals.end()), next++->second);
    }
  }
}

TEST(Analysis, AmbiguousStepsAndTheirRivalsAreThoseOfTheDefinitions) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    Random random{seed, 1};
    // More than 64 targets take several batches.
    const Words words =
        seed % 50 < 2 ? Words{{random_letters(random, 900, 90, end_marker + 1)}} : random_words(random, 12);
    std::vector<int> delays{1 + static_cast<int>(random.below(2))};
    while (random.below(2) == 0) delays.push_back(delays.back() + 1 + static_cast<int>(random.below(3)));
    const Voting voting = seed % 2 == 0 ? Voting::on_patterns : Voting::on_places;
    SCOPED_TRACE(learn_entries(words) + ::testing::PrintToString(delays));
    const Ambiguity found = *analysis_of(words, {voting, {delays.begin(), delays.end()}}).ambiguity;

    const Words kept = distinct(words);
    const auto expected = (voting == Voting::on_places ? tagged_rivals : mann_rivals)(kept, delays);
    ASSERT_EQ(found.steps, steps_after(kept, delays.back()).size());
    ASSERT_EQ(found.ambiguous, expected.size());
    ASSERT_EQ(found.first.size(), std::min<std::size_t>(expected.size(), 5));
    auto next = expected.begin();
    for (const AmbiguousStep& step : found.first) {
      std::set<char> rivals;
      for (const FrameId rival : step.rivals) rivals.insert(letter_of(rival));
      ASSERT_TRUE(words[step.sequence].cs.starts_with(kept[next->first.word].cs));
      ASSERT_EQ(step.position, next->first.position);
      ASSERT_EQ(letter_of(step.right), kept[next->first.word].target(next->first.position));
      ASSERT_EQ(rivals, next++->second);
    }
  }
}

/// The shortest run from `start` that occurs once, or 0.
int shortest_unique(const Word& word, int start, const Words& all) {
  for (int length = 1; length < 30 && (word.cyclic() || start + length <= static_cast<int>(word.cs.size()));
       ++length) {
    if (occurrences(all, *word.context(start + length, length)).size() == 1) return length;
  }
  return 0;
}

TEST(Analysis, CuesAndFragmentsAreTheShortestThatOccurOnce) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    Random random{seed, 2};
    const Words words = random_words(random, 8);
    SCOPED_TRACE(learn_entries(words));
    const Analysis analysis = analysis_of(words);
    for (std::size_t number = 0; number < words.size(); ++number) {
      const auto& [cue, fragment] = analysis.identities[number];
      std::vector<int> lengths(words[number].cs.size());
      for (int start = 0; start < std::ssize(lengths); ++start)
        lengths[start] = shortest_unique(words[number], start, distinct(words));
      ASSERT_EQ(cue.value_or(0), lengths[0]);
      ASSERT_EQ(fragment.has_value(), cue.has_value());
      if (!fragment) continue;
      ASSERT_EQ(fragment->length, lengths.at(fragment->start));
      std::erase(lengths, 0);
      ASSERT_EQ(fragment->length, std::ranges::min(lengths));
    }
  }
}

TEST(Analysis, FollowsACycleForAsLongAsAnotherSequenceDoes) {
  std::string long_run;
  for (int turn = 0; turn < 1000; ++turn) long_run += "ABC";
  const Analysis analysis = analysis_of({{"ABC", Ending::cyclic}, {"X" + long_run + "Y"}});
  EXPECT_EQ(analysis.degree, 3001);
  EXPECT_EQ(analysis.identities[0].cue, 3001);
}

std::size_t fewest_delays_by_trial(const Words& words, int longest) {
  std::size_t fewest = longest + 1;
  for (unsigned subset = 1; subset < 1U << longest; ++subset) {
    std::vector<int> delays = one_to(longest);
    std::erase_if(delays, [&](int delay) { return (subset >> (delay - 1) & 1U) == 0; });
    if (delays.size() < fewest && mann_rivals(words, delays).empty()) fewest = delays.size();
  }
  return fewest;
}

TEST(Analysis, ChosenDelaysSufficeAndNoFewerDo) {
  constexpr int longest = 7;
  int chosen = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random{seed, 3};
    const Words words{{random_letters(random, 20, 8), static_cast<Ending>(seed % 3)},
                      {random_letters(random, 12, 8)}};
    SCOPED_TRACE(learn_entries(words));
    const std::optional<DelayChoice> choice = analysis_of(words, {.longest_delay = longest}).choice;
    ASSERT_EQ(choice ? choice->delays.size() : longest + 1, fewest_delays_by_trial(words, longest));
    if (!choice) continue;
    ++chosen;
    ASSERT_TRUE(choice->proven_smallest && choice->delays.back() <= longest);
    ASSERT_TRUE(mann_rivals(words, {choice->delays.begin(), choice->delays.end()}).empty());
  }
  EXPECT_GT(chosen, 30);
}

TEST(Analysis, ASearchThatRunsOutSaysSoAndStaysTrue) {
  Random random{4};
  const Words words{{random_letters(random, 500, 26)}};
  const StoredSequence stored{frames_of(words[0].cs)};
  const Corpus corpus(std::vector<const StoredSequence*>{&stored});
  const int needed = *needed_by_trial(words, 40);

  const NetworksNeeded bound = networks_needed(corpus, 1, Budget{10'000});
  EXPECT_FALSE(bound.settled);
  EXPECT_LT(bound.networks, needed);

  const DelayChoice choice = choose_delays(corpus, needed, 32, Budget{10'000'000});
  EXPECT_FALSE(choice.proven_smallest);
  EXPECT_LT(choice.delays.size(), needed);
  EXPECT_TRUE(mann_rivals(words, {choice.delays.begin(), choice.delays.end()}).empty());
}

}  // namespace
}  // namespace tapline::testing::exact
