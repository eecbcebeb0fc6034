#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>

#include "modules/core/random.hpp"
#include "sim/run/driver.hpp"
#include "sim/run/simulation.hpp"
#include "tests/frames/sample_frames.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/tally/recordings.hpp"

namespace tapline::testing {
namespace {

using Totals = std::vector<std::int64_t>;

/// Reads `bits` bits of a table of bytes, from its bit `first`, as two's complement.
std::int64_t field_of(const Wholes& bytes, std::size_t first, std::size_t bits) {
  std::int64_t value = 0;
  for (std::size_t bit = 0; bit < bits; ++bit) {
    const auto set = static_cast<std::int64_t>(bytes[(first + bit) / 8] >> (first + bit) % 8 & 1U);
    value += (bit + 1 == bits ? -set : set) * (std::int64_t{1} << bit);
  }
  return value;
}

/// One step of a network, word for word as docs/tally.md has it. `cue` ends with this step's frame.
void add_literal_votes(const State& network, const std::vector<Pixels>& cue, std::size_t vote_bits,
                       Totals& totals) {
  const auto& neurons = network.get<Wholes>("neurons");
  const auto& votes = network.get<Wholes>("votes");
  const std::size_t channels = cue.front().size();
  const std::size_t classes = totals.size() - 1;
  const auto sample = [&](std::size_t index) -> std::int64_t {
    const std::size_t age = index / channels / 2 * network.get<Wholes>("delay")[0] + index / channels % 2;
    return cue[cue.size() - 1 - std::min(age, cue.size() - 1)][index % channels];
  };
  for (std::size_t group = 0; group < neurons.size() / 50; ++group) {
    Totals scores(8);
    std::vector<std::size_t> rows;
    for (std::size_t neuron = 0; neuron < 8; ++neuron) {
      const std::size_t bit = 8 * (50 * group + 18 + 4 * neuron);
      for (std::size_t input = 0; input < 9; ++input) {
        const std::size_t word = neurons[50 * group + 2 * input] + 256 * neurons[50 * group + 2 * input + 1];
        const std::size_t index = word % 32768;
        scores[neuron] += field_of(neurons, bit + 2 * input, 2) *
                          (sample(index) - (word >= 32768 ? sample(index + channels) : 128));
      }
      if (scores[neuron] > field_of(neurons, bit + 18, 14)) rows.push_back(8 + neuron);
    }
    rows.push_back(static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin()));
    for (std::size_t label = 0; label < classes; ++label) {
      for (const std::size_t row : rows)
        totals[label] += field_of(votes, 8 * (16 * (group * classes + label) + row), vote_bits);
    }
  }
}

/// The comparator, likewise. Labels have 32 bytes.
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
      add_literal_votes(network, shown, vote_bits, totals);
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
    if (!answer.is_frame()) return;
    const auto winner = std::ranges::find(totals, ranked[0]) - totals.begin();
    const Pixels label = labels[answer.frame];
    EXPECT_TRUE(std::equal(label.begin(), label.end(), table().begin() + 32 * winner));
  }
};

/// A tally that has learned some waves.
class TrainedTally {
 public:
  TrainedTally(const Waves& waves, const std::string& settings)
      : experiment_(experiment_of(waves, settings)),
        simulation_(experiment_, {}, {}),
        turn_(simulation_.kernel()) {
    for (const Entry& entry : experiment_.workload->script)
      driver.learn(std::get<Learn>(entry.action).sequence);
    driver.settle();
  }

  FrameStore& frames() const { return experiment_.workload->patterns->frames(); }
  const FrameStore& labels() const { return experiment_.workload->us_patterns->frames(); }
  std::vector<LabelScore> scores() { return simulation_.scores(); }
  /// Those of the networks, and then the comparator's.
  std::vector<State> states() const {
    std::vector<State> all = simulation_.states();
    std::erase(all, State{});
    return all;
  }

 private:
  Experiment experiment_of(const Waves& waves, const std::string& settings) const {
    box_.write("train.ts", waves.text());
    return load_experiment(
        box_.write("config.yaml", "topology: tally\nset: {" + settings +
                                      "}\ndata: {train: {file: train.ts, scale: [0, 255]}}\n"
                                      "script: [learn: {data: train}]"),
        {}, registry_);
  }

  Sandbox box_;
  Registry registry_ = shipped_kinds();
  Experiment experiment_;
  Simulation simulation_;
  Kernel::Turn turn_;

 public:
  Driver driver{experiment_.netlist, simulation_};
};

/// Extremes are common, so that scores reach their limits, and so are repeats, so that neurons tie.
Sequence random_cue(FrameStore& frames, std::size_t length, Random& random) {
  Sequence cue;
  std::vector<std::uint8_t> frame(frames.pixels());
  while (cue.size() < length) {
    for (std::uint8_t& sample : frame) {
      if (random.below(3) > 0)
        sample = static_cast<std::uint8_t>(random.below(2) == 0 ? random.below(256) : 255 * random.below(2));
    }
    cue.push_back(random.below(10) == 0 ? no_frame : frames.intern(frame));
  }
  return cue;
}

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

// By docs/tally.md, with 2 channels, 5 groups, 3 classes and labels of 32 bytes.
TEST(TallyRule, StepsTakeTheCyclesOfTheFormulas) {
  TrainedTally tally({.channels = 2}, "delays: [1, 3], net.groups: 5");
  const FrameId frame = tally.frames().intern(std::vector<std::uint8_t>{1, 2});
  const std::uint64_t line = 3 + 19 * 2;
  const std::uint64_t network = 2 + 5 * (133 + 9 * 3);
  const std::uint64_t comparator = 2 + 7 * (3 + 1) + 32;
  const std::uint64_t crossings = 4;
  tally.driver.clear();
  EXPECT_EQ(tally.driver.show(frame).cycles.count, line + network + comparator + crossings);
  EXPECT_EQ(tally.driver.show(frame).cycles.count, line + network + comparator + crossings);
  EXPECT_EQ(tally.driver.show(no_frame).cycles.count, 2 + 2 + 2 + 32 + crossings);
}

TEST(TallyRule, TheFitIsTheSameWithEveryInstructionSet) {
  // With fewer examples than rows, and with more: the regression has a form for each.
  for (const std::uint64_t takes : {5U, 40U}) {
    std::vector<std::vector<State>> fits;
    frame_tests::on_every_target([&](const char* /*target*/) {
      fits.push_back(
          TrainedTally({.channels = 2, .takes = takes}, "networks: 2, net.groups: 2, vote.false_accepts: 0.1")
              .states());
    });
    for (const std::vector<State>& fit : fits) EXPECT_TRUE(fit == fits.front());
  }
}

}  // namespace
}  // namespace tapline::testing
