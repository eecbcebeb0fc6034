#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <deque>

#include "modules/tally/separator.hpp"
#include "modules/tally/stream_kernels.hpp"
#include "tests/frames/sample_frames.hpp"
#include "tests/tally/trained_tally.hpp"

namespace tapline::testing {
namespace {

/// The window's rule, word for word as docs/tally.md has it.
class LiteralWindow {
 public:
  /// `states` are those of the networks, the comparator and the detector.
  LiteralWindow(std::vector<State> states, std::size_t vote_bits)
      : networks_(states.begin(), states.end() - 2),
        own_(std::move(states[networks_.size()])),
        vote_bits_(vote_bits) {}

  Scored add(Pixels frame) {
    const auto& biases = own_.get<Wholes>("classes");
    const std::size_t parts = own_.get<Wholes>("parts")[0];
    const std::size_t part_steps = own_.get<Wholes>("part_steps")[0];
    shown_.push_back(frame);
    votes_.emplace_front(biases.size() / 4 * parts);
    for (const State& network : networks_) add_literal_votes(network, shown_, vote_bits_, votes_.front());
    Scored best;
    for (std::size_t label = 0; label < biases.size() / 4; ++label) {
      std::int64_t score = field_of(biases, 32 * label, 32);
      for (std::size_t age = 0; age < std::min(votes_.size(), parts * part_steps); ++age)
        score += votes_[age][label * parts + age / part_steps];
      if (score > best.score) best = {static_cast<LabelNumber>(label), static_cast<std::int32_t>(score)};
    }
    return best;
  }

 private:
  std::vector<State> networks_;
  State own_;
  std::size_t vote_bits_;
  std::vector<Pixels> shown_;
  std::deque<Totals> votes_;  ///< Newest first.
};

/// Returns the number of events.
std::size_t expect_literal_answers(TrainedTally& tally, const Sequence& cue, std::size_t vote_bits) {
  LiteralWindow literal(tally.states(), vote_bits);
  PeakPicker picker;
  std::size_t events = 0;
  tally.driver.clear();
  for (const FrameId frame : cue) {
    const Scored now = frame == no_frame ? Scored{} : literal.add(tally.frames()[frame]);
    const std::optional<Scored> event = picker.step(now, tally.detector().settings());
    const Token answer = tally.driver.show(frame).answer;
    if (Scored{answer.label, answer.best} != event.value_or(now) ||
        answer.frame != (event ? tally.detector().labels()[event->label] : no_frame)) {
      ADD_FAILURE() << "label " << answer.label << " and score " << answer.best << ", not " << now.score;
      break;
    }
    events += event ? 1U : 0U;
  }
  return events;
}

TEST(TallyWindow, EveryScoreAndEventIsThatOfTheLiteralRule) {
  std::size_t events = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    Random random{seed};
    const std::size_t vote_bits = 2 + random.below(7);
    const std::uint64_t groups = 1 + random.below(3);
    const std::uint64_t window = random.below(40);
    TrainedTally tally(Strokes{.seed = seed, .classes = 1 + seed % 4},
                       fmt::format("delays: [fit, {}], net: {{groups: {}, vote_bits: {}}}, "
                                   "vote: {{window: {}, parts: {}, label_capacity: {}}}",
                                   1 + seed, groups, vote_bits, window, seed % 6, seed % 3 == 0 ? 5 : 0));
    // The longest cues outlast the host's batches, and the second shows that a clear leaves nothing behind.
    for (const std::size_t steps : {seed < 2 ? 2500U : 150U, 50U})
      events += expect_literal_answers(tally, random_cue(tally.frames(), steps, random), vote_bits);
  }
  EXPECT_GT(events, 20);
}

TEST(TallyWindow, AStreamThatRepeatsHasTheSameScoresAfterAnHour) {
  constexpr std::size_t period = 100;
  constexpr std::size_t hour = 180'000;
  TrainedTally tally(Strokes{}, "net: {groups: 4, vote_bits: 8}");
  Random random{1};
  const Sequence cue = random_cue(tally.frames(), period, random);
  const auto answers = [&] {
    std::vector<Token> all;
    for (const FrameId frame : cue) all.push_back(tally.driver.show(frame).answer);
    return all;
  };
  tally.driver.clear();
  answers();
  const std::vector<Token> early = answers();
  EXPECT_LT(std::ranges::count(early, early.front().best, &Token::best), period / 2);
  for (std::size_t step = 0; step < hour; step += period) ASSERT_EQ(answers(), early) << step;
}

// By docs/tally.md, with 3 networks, 2 channels, 5 groups and 2 classes.
TEST(TallyWindow, StepsTakeTheCyclesOfTheFormulas) {
  TrainedTally tally(Strokes{}, "networks: 3, net.groups: 5, vote: {window: 18, parts: 3}");
  const std::uint64_t line = 3 + 19 * 2;
  const std::uint64_t network = 2 + 5 * (133 + 9 * 2 * 3);
  const std::uint64_t comparator = 3 + 2 + 2 * (7 + 18 / 3);
  const std::uint64_t detector = 13;
  const std::uint64_t crossings = 5;
  tally.driver.clear();
  EXPECT_EQ(tally.driver.show(tally.frames().intern(std::vector<std::uint8_t>{128, 128})).cycles.count,
            line + network + comparator + detector + crossings);
}

TEST(TallyWindow, TheFitIsTheSameWithEveryInstructionSet) {
  std::vector<std::vector<State>> fits;
  frame_tests::on_every_target([&](const char* /*target*/) {
    fits.push_back(TrainedTally(Strokes{}, "networks: 2, net.groups: 3, vote.parts: 3").states());
  });
  for (const std::vector<State>& fit : fits) EXPECT_TRUE(fit == fits.front());
}

// With the points x and -x, the weight w minimises w^2 / 2 + (1 - wx)^2 / u. So wx = 2x^2 / (u + 2x^2).
TEST(Separator, FindsTheOptimumAndIgnoresAPointFarPastItsAim) {
  tally::Separator separator(tally::feature_multiple, 100);
  for (const int value : {10, -10, -100}) {
    std::vector<std::int8_t> features(tally::feature_multiple);
    features[5] = static_cast<std::int8_t>(value);
    separator.add({features, value > 0});
  }
  Random random{1};
  for (int round = 0; round < 10; ++round) separator.solve(random);
  EXPECT_NEAR(10 * separator.weights()[5], 200.0 / 300, 1e-4);
  EXPECT_NEAR(separator.bias(), 0, 1e-4);
  separator.drop_easy_negatives();
  EXPECT_EQ(separator.points().size(), 2);
}

class TallyListening : public ::testing::Test {
 protected:
  void write(Strokes strokes) const {
    box.write("train.csv", strokes.text());
    ++strokes.seed;
    strokes.events = 40;
    box.write("test.csv", strokes.text());
  }

  static std::string config(const std::string& settings, const std::string& script = learn_and_test) {
    return "topology: tally\nset: {" + settings + "}\n" + stroke_data + script;
  }

  Sandbox box;
};

TEST_F(TallyListening, TellsEventsApartByTheOrderOfTheirStrokes) {
  for (const std::uint64_t stroke_steps : {3U, 30U}) {
    write({.classes = 4, .events = 32, .stroke_steps = stroke_steps});
    const nlohmann::json result = box.result(config("net.groups: 16"));
    EXPECT_EQ(result["evaluations"][0]["hits"], 40) << stroke_steps;
    EXPECT_EQ(result["evaluations"][0]["false_alarms"], 0) << stroke_steps;
    // The median event has both strokes and one more step. The window is 1.2 times that, in four parts.
    EXPECT_EQ(result["modules"]["vote"]["statistics"]["window"], stroke_steps == 3 ? 8 : 72);
  }
}

TEST_F(TallyListening, AMemoryGivesTheSameEventsAndIsFittedAgainForAnotherWindow) {
  write({});
  const auto detections = [](const nlohmann::json& result) { return result["evaluations"][0]["detections"]; };
  const std::string test = "script: [evaluate: {data: test}]\n";
  const nlohmann::json fresh = detections(box.result(config("net.groups: 8"), {"--save", "m"}));
  EXPECT_EQ(fresh.size(), 40);
  EXPECT_EQ(detections(box.result(config("net.groups: 8", test), {"--load", "m"})), fresh);
  const std::string longer = "net.groups: 8, vote.window: 24";
  EXPECT_EQ(detections(box.result(config(longer, test), {"--load", "m"})),
            detections(box.result(config(longer))));
}

TEST_F(TallyListening, LearnsFromTheLeastData) {
  for (const std::string rows : {"1,2,a\n", "5,5,\n5,5,a\n5,5,\n", "1,2,a\n9,9,b\n1,2,a\n9,9,b\n"}) {
    box.write("train.csv", "x,y,label\n" + rows);
    box.write("test.csv", "x,y,label\n" + rows);
    const ProcessResult run = box.run(config("net.groups: 2"));
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(run.err, ::testing::HasSubstr("learn more examples"));
  }
}

TEST_F(TallyListening, RefusesAWindowWhoseVotesCouldOverflow) {
  write({});
  const ProcessResult run = box.run(config("net: {groups: 256, vote_bits: 8}, vote.window: 4096"));
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, ::testing::HasSubstr("lower the comparator's `window`"));
}

}  // namespace
}  // namespace tapline::testing
