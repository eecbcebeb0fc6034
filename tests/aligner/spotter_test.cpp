// Holds the spotter to a literal reading of docs/aligner.md.
#include "modules/comparators/aligner/spotter.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "tests/aligner/rig.hpp"

namespace tapline::testing {
namespace {

/// Frames of up to 16 pixels, each with its label. An empty frame is a gap.
struct MarkedStream {
  Signal frames;
  std::vector<LabelNumber> labels;

  void add(const Signal& more, LabelNumber label = no_label) {
    frames.insert(frames.end(), more.begin(), more.end());
    labels.resize(frames.size(), label);
  }
};

struct LiteralTake {
  Signal frames;
  LabelNumber label = 0;
  std::size_t first_step = 0;
};

struct LiteralSpotter {
  std::vector<LiteralTake> takes;
  std::int64_t warp = 0;
  std::int64_t edge = 0;
  std::int64_t ceiling = most_cost;

  /// What each step says. With `leaves_out`, no take may use the frames that it was made of.
  std::vector<Scored> scores(const Signal& stream, bool leaves_out = false) const {
    std::vector<Scored> best(stream.size() + 1);
    for (const LiteralTake& take : takes) {
      std::vector<std::int64_t> costs(take.frames.size(), ceiling);
      bool is_first = true;
      for (std::size_t step = 0; step < stream.size(); ++step) {
        if (stream[step].empty()) continue;
        costs = renewed(costs, take, stream[step]);
        if (std::exchange(is_first, false)) std::fill(costs.begin() + 1, costs.end(), ceiling);
        if (leaves_out && step - take.first_step < costs.size()) std::ranges::fill(costs, ceiling);
        const auto score =
            static_cast<std::int32_t>(std::min(std::ssize(costs) * edge, ceiling) - costs.back());
        if (costs.back() < ceiling && score >= best[step + 1].score) best[step + 1] = {take.label, score};
      }
    }
    best.pop_back();
    return best;
  }

  std::vector<std::int64_t> renewed(const std::vector<std::int64_t>& old, const LiteralTake& take,
                                    const Levels& frame) const {
    const auto old_at = [&](std::ptrdiff_t at) { return at < 0 ? 0 : old[at]; };
    std::vector<std::int64_t> costs;
    for (std::ptrdiff_t at = 0; at < std::ssize(old); ++at) {
      std::int64_t cost = std::min({old_at(at - 1), old_at(at) + warp, old_at(at - 2) + warp});
      for (std::size_t pixel = 0; pixel < frame.size(); ++pixel)
        cost += std::int64_t{16} * std::abs(frame[pixel] - take.frames[at][pixel]);
      costs.push_back(std::min(cost, ceiling));
    }
    return costs;
  }
};

/// A spotter without SystemC. Its networks only count cycles, so it needs none.
class SpotterRig {
 public:
  SpotterRig(std::size_t pixels, const Changes& changes)
      : cs_(stores_.of_size(pixels)),
        us_(stores_.of_size(label_pixels)),
        spotter_({Parameters::of(spotter_kind().parameters, {changes}),
                  {{"cs", {&cs_, {pixels, 1}, {}}},
                   {"us", {&us_, {label_pixels, 1}, {}}},
                   {"in", {.delays = std::vector<Steps>(1)}}}}) {}

  void learn(const MarkedStream& stream) {
    spotter_.step({}, {});
    for (std::size_t step = 0; step < stream.frames.size(); ++step) {
      const LabelNumber label = stream.labels[step];
      const Levels name =
          label == no_label ? Levels{} : Levels(label_pixels, static_cast<std::uint8_t>(label));
      spotter_.step(token_of(Mode::learn, cs_, stream.frames[step]), token_of(Mode::learn, us_, name));
    }
    spotter_.step({Mode::settle}, {Mode::settle});
    spotter_.fit();
  }

  std::vector<Scored> listen(const Signal& stream) {
    spotter_.step({}, {});
    std::vector<Scored> scores;
    for (const Levels& frame : stream) {
      const Token out = spotter_.step(token_of(Mode::recall, cs_, frame), {Mode::recall}).out;
      scores.push_back({out.label, out.best});
    }
    return scores;
  }

  Spotter& spotter() { return spotter_; }
  /// Takes over what another rig has learned.
  void load(SpotterRig& other) {
    State state = other.spotter_.save();
    for (FrameId& frame : std::get<FrameList>(state.arrays["frames"]).frames)
      frame = cs_.intern(other.cs_[frame]);
    for (FrameId& frame : std::get<FrameList>(state.arrays["labels"]).frames)
      frame = us_.intern(other.us_[frame]);
    spotter_.load(state);
    spotter_.fit();
  }

 private:
  static constexpr std::size_t label_pixels = 32;

  static Token token_of(Mode mode, FrameStore& store, const Levels& frame) {
    return frame.empty() ? Token{mode} : Token{mode, Content::frame, store.intern(frame)};
  }

  FrameStores stores_;
  FrameStore& cs_;
  FrameStore& us_;
  Spotter spotter_;
};

TEST(Spotter, ACaseWorkedOutOnPaper) {
  SpotterRig rig{1, {{"warp", 50_n}, {"edge", 100_n}}};
  MarkedStream lesson;
  lesson.add({{200}});
  lesson.add({{10}, {20}}, 0);
  rig.learn(lesson);
  // 11 alone cannot end the take without a skip, which the first frame cannot make. 11, 22 costs 16 + 32.
  // For the last 21, staying at the second place costs 48 + 50, and skipping the first only 50.
  const std::vector<Scored> expected{{}, {}, {0, 200 - 48}, {0, 200 - 50 - 16}};
  EXPECT_EQ(rig.listen({{11}, {22}, {21}, {0}}), expected);
}

void expect_literal_scores(std::uint64_t seed) {
  Random random{seed};
  const std::size_t pixels = 1 + random.below(16);
  const std::uint64_t most_takes = 1 + random.below(3);
  const std::uint64_t cost_bits = random.below(3) == 0 ? 15 : 28;
  SpotterRig rig{pixels, {{"takes", most_takes}, {"cost_bits", cost_bits}}};
  LiteralSpotter literal{.ceiling = (std::int64_t{1} << cost_bits) - 1};
  MarkedStream lesson;
  for (LabelNumber event = 0; event < 12; ++event) {
    const LabelNumber label = event % 3;
    lesson.add(random_walk(random, 1 + random.below(9), pixels, 20));
    const Signal take = random_walk(random, 1 + random.below(12), pixels, 20);
    if (event < 3 * most_takes) literal.takes.push_back({take, label, lesson.frames.size()});
    lesson.add(take, label);
  }
  rig.learn(lesson);
  literal.warp = static_cast<std::int64_t>(rig.spotter().statistics().at("warp"));
  literal.edge = static_cast<std::int64_t>(rig.spotter().statistics().at("edge"));
  EXPECT_EQ(literal.edge, literal.warp * 2 / 3);

  Signal stream = with_noise(random, lesson.frames, 6);
  for (int gaps = 0; gaps < 5; ++gaps) stream[random.below(stream.size())].clear();
  EXPECT_EQ(rig.listen(stream), literal.scores(stream));
  const Rehearsal rehearsal = rig.spotter().rehearse();
  EXPECT_EQ(rehearsal.steps, literal.scores(lesson.frames, true));
  EXPECT_EQ(rehearsal.occurrences.size(), 12);
  EXPECT_EQ(rehearsal.occurrences[0].first, literal.takes[0].first_step);
}

TEST(Spotter, ListensAndRehearsesByTheLiteralRule) {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE(seed);
    expect_literal_scores(seed);
  }
}

TEST(Spotter, AWordScoresTheSameAfterAStreamThatWouldSaturateAnAligner) {
  Random random{7};
  const Signal word = random_walk(random, 20, 4, 30);
  MarkedStream lesson;
  lesson.add(word, 0);
  SpotterRig rig{4, {{"cost_bits", 16_n}, {"warp", 900_n}, {"edge", 600_n}}};
  rig.learn(lesson);
  // The background is unlike the word, so each of its frames costs at least 16, and 5,000 pass 2^16.
  MarkedStream stream;
  stream.add(word);
  stream.add(random_walk(random, 20'000, 4, 30));
  stream.add(word);
  stream.add({{}});
  const std::vector<Scored> scores = rig.listen(stream.frames);
  EXPECT_EQ(scores[word.size()], (Scored{0, 20 * 600}));
  EXPECT_EQ(scores.back(), (Scored{0, 20 * 600}));
}

TEST(Spotter, AnEventThatTouchesAnotherLosesItsFirstFrame) {
  SpotterRig rig{1, {{"warp", 900_n}, {"edge", 100_n}}};
  MarkedStream lesson;
  lesson.add({{10}, {20}}, 0);
  lesson.add({{90}, {150}, {160}, {170}}, 1);
  rig.learn(lesson);
  EXPECT_EQ(rig.listen({{10}, {20}, {}}).back(), (Scored{0, 200}));
  EXPECT_EQ(rig.listen({{150}, {160}, {170}, {}}).back(), (Scored{1, 300}));
}

TEST(Spotter, ALoadedMemoryKeepsItsScoresWhenAWordIsAdded) {
  Random random{3};
  const auto lesson_of = [&](LabelNumber label, int stride) {
    MarkedStream lesson;
    lesson.add(random_walk(random, 30, 3, stride));
    lesson.add(random_walk(random, 10 + label, 3, stride), label);
    return lesson;
  };
  const MarkedStream first = lesson_of(0, 5);
  SpotterRig saved{3, {}};
  saved.learn(first);
  SpotterRig loaded{3, {}};
  loaded.load(saved);
  EXPECT_EQ(loaded.spotter().lessons_learned(), 0);
  loaded.learn(lesson_of(1, 90));
  Signal stream = first.frames;
  stream.emplace_back();
  EXPECT_EQ(loaded.listen(stream).back(), saved.listen(stream).back());
  EXPECT_EQ(loaded.spotter().rehearse().full_score, saved.spotter().rehearse().full_score);
  EXPECT_EQ(loaded.spotter().statistics().at("takes"), 2);
}

}  // namespace
}  // namespace tapline::testing
