#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "modules/frames/match_list.hpp"
#include "tests/frames/sample_frames.hpp"

namespace tapline::frame_tests {
namespace {

constexpr Metric manhattan = Metric::manhattan;

Score stored_score(Metric metric, const Bytes& x, const Bytes& y) {
  FrameStore store(x.size());
  return store.score(metric, store.intern(x), store.intern(y));
}

/// 100 pixels, with ink from `first` up to `end`.
Bytes bar_of(int first, int end) {
  Bytes frame(100);
  std::fill(frame.begin() + first, frame.begin() + end, 255);
  return frame;
}

TEST(Manhattan, FollowsItsDefinition) {
  // In whole pixels. Sparse: D = 1, S = 9 and E = 18. Half full: D = 10 and E = 100. Dense: S = 191 and E
  // = 18.
  EXPECT_EQ(stored_score(manhattan, bar_of(0, 5), bar_of(0, 4)), Score{unit_score * 8 / 9});
  EXPECT_EQ(stored_score(manhattan, bar_of(0, 50), bar_of(5, 55)), Score{unit_score * 4 / 5});
  EXPECT_EQ(stored_score(manhattan, bar_of(5, 100), bar_of(4, 100)), Score{unit_score * 8 / 9});
  // D = 4 and E = 40.
  EXPECT_EQ(stored_score(manhattan, {1, 2, 3, 4}, {2, 1, 4, 3}), Score{unit_score * 4 / 5});
  EXPECT_EQ(stored_score(manhattan, bar_of(0, 5), bar_of(5, 10)), Score::none);
  EXPECT_EQ(stored_score(manhattan, bar_of(0, 50), bar_of(50, 100)), Score::none);
  EXPECT_EQ(stored_score(manhattan, bar_of(0, 0), bar_of(0, 0)), Score::identical);
}

TEST(Manhattan, ThresholdsAreIn256ths) {
  for (const auto& [threshold, k] :
       {std::pair{0.0, 1U}, {0.5, 128U}, {0.83, 212U}, {0.9, 230U}, {0.6, 154U}, {0.9999, 255U}}) {
    EXPECT_EQ(threshold_for(manhattan, threshold), Score{k << 16U});
    EXPECT_EQ(similarity_of(manhattan, Score{k << 16U}), k / 256.0);
  }
  EXPECT_EQ(threshold_for(manhattan, 1), Score::identical);
}

TEST(Manhattan, ScoresAsTheLiteralModelDoes) {
  on_every_target([](const char* target) {
    Random random{21};
    for (const std::size_t pixels : {1, 3, 15, 63, 64, 65, 121, 784, 32'769}) {
      for (const Bytes& x : {grey_frame(random, pixels), grey_frame(random, pixels, 0, 30),
                             grey_frame(random, pixels, 220, 255), binary_frame(random, pixels),
                             binary_frame(random, pixels, 20)}) {
        const Bytes y = inverted(random, x, 1 + random.below(1 + pixels / 16));
        EXPECT_EQ(stored_score(manhattan, x, y), score_of(manhattan, x, y)) << target << ", " << pixels;
      }
    }
  });
}

// A frame with a pixels of ink gains f more. Then D = f and E = 4 a + 2 f, so s = 2 a / (2 a + f), which is
// 0.5 at f = 2 a. Pearson's R^2 = a (N - a - f) / ((a + f) (N - a)), which for 5 of 100 is 1/4 at f = 12.4.
// Losing f gives s = (2 a - 2 f) / (2 a - f), and R^2 = (a - f) (N - a) / (a (N - a + f)): both allow 3 of 5.
// Moving f gives s = 1 - f / a, and R = 1 - f N / (a (N - a)): both allow 2. Inverting f / 2 pixels of each
// shade in a half-full frame gives s = R = 1 - 2 f / N.
TEST(Manhattan, TheDefaultThresholdAllowsAboutAsMuchNoiseAsPearsons) {
  for (const bool negative : {false, true}) {
    const auto most_noise = [&](Metric metric, int ink, int lost, int gained) {
      const auto shaded = [&](Bytes frame) {
        for (std::uint8_t& pixel : frame) pixel ^= negative ? 255U : 0U;
        return frame;
      };
      int steps = 1;
      while (stored_score(metric, shaded(bar_of(0, ink)),
                          shaded(bar_of(steps * lost, ink + steps * gained))) >= threshold_for(metric, 0.5))
        ++steps;
      return steps - 1;
    };
    for (const Metric metric : {manhattan, Metric::pearson}) {
      EXPECT_EQ(most_noise(metric, 5, 0, 1), metric == manhattan ? 10 : 12);
      EXPECT_EQ(most_noise(metric, 5, 1, 0), 3);
      EXPECT_EQ(most_noise(metric, 5, 1, 1), 2);
      EXPECT_EQ(most_noise(metric, 50, 1, 1), 12);
    }
  }
}

// Unrelated frames with a share p of ink have s = p below a quarter full, and s = 1 - 4 p (1 - p) from there
// to three quarters. That is at most 0.25, and over 2,000 pixels 0.5 is more than ten deviations away.
TEST(Manhattan, UnrelatedFramesMatchNothing) {
  Random random{22};
  for (const unsigned one_in : {2, 4, 20}) {
    FrameStore store(2'000);
    FrameIndex index(store, manhattan);
    for (int count = 0; count < 100; ++count) {
      const FrameId frame = store.intern(binary_frame(random, 2'000, one_in));
      EXPECT_FALSE(index.best(frame, threshold_for(manhattan, 0.5)).first());
      index.add(frame);
    }
  }
}

struct Item {
  FrameId id;
  FrameId frame() const { return id; }
};

TEST(Manhattan, TheNearestFrameThatMeetsTheThresholdWinsAtEveryLength) {
  FrameStore store(100);
  const FrameId query = store.intern(bar_of(0, 10));
  for (const std::size_t length : {2, 10, 40}) {
    // D = 5 with s = 0.8, and D = 4 with s = 0.75. The rest are far away.
    FrameIndex index(store, manhattan);
    MatchList<Item> list;
    index.add(list.add({store.intern(bar_of(0, 15))}).id);
    index.add(list.add({store.intern(bar_of(0, 6))}).id);
    for (int far = 50; list.size() < length; ++far)
      index.add(list.add({store.intern(bar_of(far, far + 5))}).id);

    for (const auto& [threshold, winner] : {std::pair{0.5, 1U}, {0.78, 0U}, {0.75, 1U}}) {
      const Score least = threshold_for(manhattan, threshold);
      const Match match = index.best(query, least);
      EXPECT_EQ(match.first(), winner);
      EXPECT_EQ(match.score, Score{winner == 0 ? unit_score * 4 / 5 : unit_score * 3 / 4});
      EXPECT_EQ(list.find(query, {&store, manhattan, least}), winner);
    }
  }
}

}  // namespace
}  // namespace tapline::frame_tests
