#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>

#include "tests/frames/sample_frames.hpp"
#include "tests/tally/trained_tally.hpp"

namespace tapline::testing {
namespace {

/// The comparator, word for word as docs/tally.md has it. Labels have 32 bytes.
struct LiteralTally {
  std::span<const State> states;  ///< Those of the networks, and then its own.
  std::size_t vote_bits = 0;
  std::size_t horizon = 0;
  Totals totals;  ///< The last is the least margin.
  std::vector<Pixels> shown{};
  std::size_t covered = 0;

  const Wholes& table() const { return states.back().get<Wholes>("classes"); }

  void add(Pixels frame) {
    shown.push_back(frame);
    for (const State& network : states.first(states.size() - 1))
      add_literal_votes(network, shown, vote_bits, std::span{totals}.first(totals.size() - 1));
    const bool halves = ++covered == horizon;
    for (std::size_t row = 0; row < totals.size(); ++row) {
      totals[row] += field_of(table(), 8 * (32 * (totals.size() - 1) + 4 * row), 32);
      if (halves) totals[row] >>= 1;
    }
    if (halves) covered = (horizon + 1) / 2;
  }

  void expect_answer(const Token& answer, const FrameStore& labels) const {
    Totals ranked(totals.begin(), totals.end() - 1);
    std::ranges::sort(ranked, std::greater{});
    EXPECT_EQ(answer.is_frame(), !shown.empty() && ranked[0] - ranked[1] >= totals.back());
    if (shown.empty()) return;
    EXPECT_EQ(answer.best, ranked[0]);
    EXPECT_EQ(answer.runner_up, ranked[1]);
    const auto winner = std::ranges::find(totals, ranked[0]) - totals.begin();
    EXPECT_EQ(answer.label, winner);
    if (!answer.is_frame()) return;
    const Pixels label = labels[answer.frame];
    EXPECT_TRUE(std::equal(label.begin(), label.end(), table().begin() + 32 * winner));
  }
};

TEST(TallyRule, EveryAnswerIsThatOfTheLiteralRule) {
  std::map<Content, int> seen;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random{seed};
    const Waves waves{.seed = seed, .classes = 3 + random.below(3), .channels = 1 + random.below(5)};
    const std::size_t vote_bits = 2 + random.below(7);
    const std::size_t horizon = seed % 2 == 0 ? 65'536 : 2 + random.below(40);
    TrainedTally tally(
        waves, fmt::format("delays: [fit, {}], net: {{groups: {}, vote_bits: {}}}, vote: {{horizon: {}, "
                           "false_accepts: 0.5}}",
                           1 + random.below(150), 1 + random.below(3), vote_bits, horizon));
    const std::vector<State> states = tally.states();
    // The longest cues outlast the host's batches.
    const Sequence cue = random_cue(tally.frames(), seed < 3 ? 3000 : 60, random);
    const std::vector<Token> answers = tally.driver.predict(cue);

    LiteralTally literal{states, vote_bits, horizon, Totals(waves.classes + 1)};
    for (std::size_t step = 0; step < cue.size() && !HasFailure(); ++step) {
      SCOPED_TRACE(fmt::format("seed {}, step {}", seed, step));
      if (cue[step] != no_frame) literal.add(tally.frames()[cue[step]]);
      literal.expect_answer(answers[step], tally.labels());
      ++seen[answers[step].content];
    }

    const Cycles before = tally.driver.counts().cycles;
    EXPECT_EQ(tally.driver.predict(cue, Reads::last).back(), answers.back()) << seed;
    const Cycles lazy = tally.driver.counts().cycles - before;
    const std::vector<LabelScore> scores = tally.scores();
    ASSERT_EQ(scores.size(), waves.classes);
    const auto full = static_cast<double>(literal.covered * states.back().get<Wholes>("full_score")[0]);
    for (std::size_t label = 0; label < waves.classes; ++label)
      EXPECT_DOUBLE_EQ(scores[label].score, static_cast<double>(literal.totals[label]) / full);
    tally.driver.predict(cue);
    EXPECT_EQ(tally.driver.counts().cycles, before + 2 * lazy);
  }
  EXPECT_GT(seen[Content::frame], 100);
  EXPECT_GT(seen[Content::unknown], 100);
}

// By docs/tally.md, with 2 networks, 2 channels, 5 groups, 3 classes and labels of 32 bytes.
TEST(TallyRule, StepsTakeTheCyclesOfTheFormulas) {
  TrainedTally tally(Waves{.channels = 2}, "delays: [1, 3], net.groups: 5");
  const FrameId frame = tally.frames().intern(std::vector<std::uint8_t>{1, 2});
  const std::uint64_t line = 3 + 19 * 2;
  const std::uint64_t network = 2 + 5 * (133 + 9 * 3);
  const std::uint64_t comparator = 3 + 1 + 7 * (3 + 1) + 32;
  const std::uint64_t crossings = 4;
  tally.driver.clear();
  EXPECT_EQ(tally.driver.show(frame).cycles.count, line + network + comparator + crossings);
  EXPECT_EQ(tally.driver.show(frame).cycles.count, line + network + comparator + crossings);
  EXPECT_EQ(tally.driver.show(no_frame).cycles.count, 2 + 2 + (3 + 1 + 32) + crossings);
}

TEST(TallyRule, TheFitIsTheSameWithEveryInstructionSet) {
  // With fewer examples than rows, and with more: the regression has a form for each.
  for (const std::uint64_t takes : {5U, 40U}) {
    std::vector<std::vector<State>> fits;
    frame_tests::on_every_target([&](const char* /*target*/) {
      fits.push_back(TrainedTally(Waves{.channels = 2, .takes = takes},
                                  "networks: 2, net.groups: 2, vote.false_accepts: 0.1")
                         .states());
    });
    for (const std::vector<State>& fit : fits) EXPECT_TRUE(fit == fits.front());
  }
}

}  // namespace
}  // namespace tapline::testing
