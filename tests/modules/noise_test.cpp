#include "sim/run/noise.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

namespace tapline::testing {
namespace {

TEST(Noise, InvertsTheRoundedShareOfPixelsEachEquallyOften) {
  FrameStore frames(50);
  std::vector<std::uint8_t> clean(50);
  std::iota(clean.begin(), clean.end(), 100);
  NoiseMaker maker(frames);
  // 0.29 x 50 is 14.5, which in binary comes out just below the half.
  for (const auto& [share, count] : {std::pair{0.0, 0}, {0.02, 1}, {0.05, 3}, {0.29, 15}, {1.0, 50}}) {
    constexpr int draws = 2000;
    std::vector<int> hits(clean.size());
    for (std::uint64_t draw = 0; draw < draws; ++draw) {
      const Pixels noisy = frames[maker.add_noise(frames.intern(clean), {.invert = share}, {draw})];
      int changed = 0;
      for (std::size_t pixel = 0; pixel < clean.size(); ++pixel) {
        if (noisy[pixel] == clean[pixel]) continue;
        ASSERT_EQ(noisy[pixel], 255 - clean[pixel]);
        ++changed;
        ++hits[pixel];
      }
      ASSERT_EQ(changed, count);
    }
    // Five standard deviations of the widest of these binomials.
    for (const int hit : hits) EXPECT_NEAR(hit, draws * count / 50.0, 103);
  }
}

TEST(Noise, MovesActiveBitsToInactivePlaces) {
  FrameStore frames(20);
  std::vector<std::uint8_t> clean(20);
  std::fill_n(clean.begin(), 5, 255);
  NoiseMaker maker(frames);
  for (std::uint64_t moved = 1; moved <= 7; ++moved) {
    const Pixels noisy = frames[maker.add_noise(frames.intern(clean), {.move = moved}, {moved})];
    EXPECT_EQ(std::ranges::count(noisy, 255), 5);
    EXPECT_EQ(std::ranges::count(noisy.first(5), 0), std::min<std::uint64_t>(moved, 5));
  }
}

}  // namespace
}  // namespace tapline::testing
