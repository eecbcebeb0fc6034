#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "modules/core/limits.hpp"
#include "modules/frames/closeness.hpp"
#include "modules/frames/screen.hpp"
#include "modules/frames/sketches.hpp"
#include "tests/frames/sample_frames.hpp"

namespace tapline::frame_tests {
namespace {

TEST(Score, FollowsItsDefinition) {
  // c = 4 * 28 - 10 * 10 = 12 and v = w = 20, so R = 0.6. The cosine is 28/30, and D = 4.
  const Bytes x{1, 2, 3, 4};
  const Bytes y{2, 1, 4, 3};
  EXPECT_EQ(score_of(Metric::pearson, x, y), Score{6'039'797});     // 2^24 * 9/25
  EXPECT_EQ(score_of(Metric::cosine, x, y), Score{14'614'819});     // 2^24 * 196/225
  EXPECT_EQ(score_of(Metric::euclidean, x, y), Score{16'776'957});  // 2^24 * (1 - 1/65025)
  EXPECT_EQ(score_of(Metric::pearson, x, Bytes{4, 3, 2, 1}), Score::none);
  EXPECT_EQ(score_of(Metric::pearson, x, Bytes{12, 14, 16, 18}), Score::perfect);
  EXPECT_EQ(score_of(Metric::euclidean, Bytes{0, 255}, Bytes{255, 0}), Score::none);
}

TEST(Score, AConstantFrameMatchesOnlyItsEqual) {
  EXPECT_EQ(score_of(Metric::pearson, Bytes{7, 7}, Bytes{7, 7}), Score::identical);
  EXPECT_EQ(score_of(Metric::pearson, Bytes{7, 7}, Bytes{8, 8}), Score::none);
  EXPECT_EQ(score_of(Metric::pearson, Bytes{7, 7}, Bytes{7, 8}), Score::none);
  EXPECT_EQ(score_of(Metric::cosine, Bytes{0, 0}, Bytes{7, 8}), Score::none);
}

TEST(Score, ThresholdsAndSimilaritiesAreInverses) {
  EXPECT_EQ(threshold_for(Metric::pearson, 0.5), Score{unit_score / 4});
  EXPECT_EQ(threshold_for(Metric::euclidean, 0.5), Score{unit_score / 4 * 3});
  for (const Metric metric : product_metrics) {
    EXPECT_EQ(threshold_for(metric, 1), Score::identical);
    EXPECT_EQ(threshold_for(metric, 0), Score{1});
    EXPECT_EQ(similarity_of(metric, Score::identical), 1);
    EXPECT_NEAR(similarity_of(metric, threshold_for(metric, 0.83)), 0.83, 1e-6);
  }
}

TEST(FrameStore, KeepsOneLastingCopyOfEachFrame) {
  FrameStore store(3);
  const FrameId first = store.intern(Bytes{0, 255, 0});
  const Pixels early = store[first];
  EXPECT_TRUE(store.all_binary());
  // Among this many, some pairs share the 32 bits of hash that the store keeps.
  constexpr std::uint32_t count = 300'000;
  for (int pass = 0; pass < 2; ++pass) {
    for (std::uint32_t n = 0; n < count; ++n) {
      const std::array frame{static_cast<std::uint8_t>(n), static_cast<std::uint8_t>(n >> 8U),
                             static_cast<std::uint8_t>(1 + (n >> 16U))};
      ASSERT_EQ(index_of(store.intern(frame)), n + 1);
    }
  }
  EXPECT_EQ(store.size(), count + 1);
  EXPECT_FALSE(store.all_binary());
  EXPECT_EQ(store[first].data(), early.data());
  EXPECT_EQ(Bytes(early.begin(), early.end()), (Bytes{0, 255, 0}));
}

TEST(SearchKernels, MultiplyAsAPlainLoopDoes) {
  on_every_target([](const char* target) {
    Random random{1};
    for (const std::size_t pixels : {1, 3, 15, 16, 63, 64, 65, 121, 784, 32'769}) {
      const Bytes frame = grey_frame(random, pixels + kernels::overrun);
      const Bytes block = grey_frame(random, 13 + pixels + kernels::overrun);
      std::vector<const std::uint8_t*> rows;
      std::vector<std::uint64_t> expected;
      for (std::size_t row = 0; row < 13; ++row) {
        rows.push_back(&block[row]);
        expected.push_back(std::inner_product(frame.data(), &frame[pixels], rows.back(), std::uint64_t{0}));
      }
      std::vector<std::uint64_t> products(rows.size());
      kernels::multiply(frame.data(), rows, pixels, products.data());
      EXPECT_EQ(products, expected) << target << ", " << pixels << " pixels";
    }
  });
}

TEST(SearchKernels, ScoreTheLargestFramesWithoutOverflow) {
  Bytes bright(limits::frame_pixels, 255);
  Bytes half = bright;
  bright[0] = 0;
  std::fill_n(half.begin(), half.size() / 2, 0);
  Bytes nearly_half = half;
  nearly_half[0] = 255;
  // Binary frames with a and b pixels of ink, the first within the second: R^2 = a (N - b) / (b (N - a)).
  EXPECT_EQ(score_of(Metric::pearson, half, nearly_half), Score{unit_score * 131'071ULL / 131'073});
  on_every_target([&](const char* target) {
    FrameStore store(half.size());
    for (const Metric metric : all_metrics) {
      for (const Bytes* other : {&bright, &nearly_half}) {
        EXPECT_EQ(store.score(metric, store.intern(half), store.intern(*other)),
                  score_of(metric, half, *other))
            << target;
      }
    }
  });
}

/// The scores of rows that a bound would wrongly rule out.
std::vector<Score> wrongly_ruled_out(FrameStore& store, Metric metric, FrameId query, const float* bounds,
                                     std::uint32_t rows) {
  const Closeness closeness(metric, store.pixels(), store.contents().row(query).sums);
  std::vector<Score> wrong;
  for (std::uint32_t row = 0; row < rows; ++row) {
    const Score score = std::min(score_of(metric, store[query], store[FrameId{row}]), Score::perfect);
    const bool ranked = score != Score::none && !closeness.matches_nothing();
    if (ranked && !(bounds[row] >= closeness.least_for({metric, score}))) wrong.push_back(score);
  }
  return wrong;
}

/// With sketches learned from the first of `frames`, checks each frame as a query, and counts the rows that
/// a similarity of 0.99 leaves.
std::size_t check_sketches(const std::vector<Bytes>& frames, Metric metric, std::size_t sample = 32) {
  FrameStore store(frames[0].size());
  for (const Bytes& frame : frames) store.intern(frame);
  const std::vector<Row>& rows = store.contents().rows;
  Sketches sketches({rows.data(), sample}, store.pixels(), metric, 2);
  std::vector<float> offsets(kernels::in_whole_blocks(rows.size()));
  std::vector<float> bounds(offsets.size());
  for (const Row& row : rows) {
    offsets[sketches.size()] = Closeness(metric, store.pixels(), row.sums).offset();
    sketches.append(row);
  }
  std::size_t left = 0;
  const auto count = static_cast<std::uint32_t>(rows.size());
  for (std::uint32_t query = 0; query < count; ++query) {
    sketches.prepare(rows[query]);
    sketches.bound({.end = bounds.size(), .offsets = offsets.data(), .bounds = bounds.data()});
    EXPECT_EQ(wrongly_ruled_out(store, metric, FrameId{query}, bounds.data(), count), std::vector<Score>{});
    const float least =
        Closeness(metric, store.pixels(), rows[query].sums).least_for({metric, threshold_for(metric, 0.99)});
    left +=
        std::count_if(bounds.begin(), bounds.begin() + count, [&](float bound) { return bound >= least; });
  }
  return left;
}

TEST(Sketches, RuleOutMostRowsAndNeverABetterOne) {
  Random random{2};
  std::vector<Bytes> frames(80);
  std::ranges::generate(frames, [&] { return banded_frame(random, 100); });
  on_every_target([&](const char* target) {
    for (const Metric metric : product_metrics)
      EXPECT_LT(check_sketches(frames, metric), 80 * 80 / 5) << target;
  });
}

TEST(Sketches, HoldForFramesUnlikeTheirSample) {
  Random random{3};
  // Samples that span no direction, one direction, and faint detail on a bright ground.
  for (int kind = 0; kind < 3; ++kind) {
    std::vector<Bytes> frames;
    for (std::uint8_t n = 0; n < 32; ++n) {
      frames.push_back(kind == 2 ? grey_frame(random, 100, 254, 255) : Bytes(100, n));
      if (kind == 1) frames.back()[5] = 200;
    }
    for (int n = 0; n < 12; ++n) {
      frames.insert(frames.end(), {grey_frame(random, 100), grey_frame(random, 100, 254, 255),
                                   grey_frame(random, 100, 0, 1), binary_frame(random, 100, 20)});
    }
    for (const Metric metric : product_metrics) check_sketches(frames, metric);
  }
}

TEST(Sketches, RuleOutRandomFramesByAThirdOfTheirPixels) {
  Random random{11};
  std::vector<Bytes> frames(500);
  std::ranges::generate(frames, [&] { return grey_frame(random, 768); });
  // The other two thirds can add only about 0.67 to a correlation, so each frame is left with itself alone.
  EXPECT_EQ(check_sketches(frames, Metric::pearson, 500), 500);
}

TEST(Sketches, DetailsTightenBoundsAndNeverRuleOutABetterRow) {
  Random random{13};
  // With 100 bands, the scanned coordinates leave much out, and the details take in nearly all of that.
  FrameStore store(600);
  while (store.size() < 208) store.intern(banded_frame(random, 600, 100));
  const std::vector<Row>& rows = store.contents().rows;
  for (const Metric metric : product_metrics) {
    Sketches sketches(rows, 600, metric, 2);
    std::vector<float> offsets;
    for (const Row& row : rows) {
      offsets.push_back(Closeness(metric, 600, row.sums).offset());
      sketches.append(row);
    }
    on_every_target([&](const char* target) {
      const FrameId query{static_cast<std::uint32_t>(random.below(208))};
      std::vector<float> bounds(208);
      sketches.prepare(rows[index_of(query)]);
      sketches.bound({.end = 208, .offsets = offsets.data(), .bounds = bounds.data()});
      std::vector<float> tight = bounds;
      std::vector<std::uint32_t> numbers(208);
      std::iota(numbers.begin(), numbers.end(), 0);
      kernels::Candidates all{numbers.data(), tight.data(), 208};
      sketches.refine(kernels::no_chance, all);
      ASSERT_EQ(all.count, 208);
      EXPECT_EQ(wrongly_ruled_out(store, metric, query, tight.data(), 208), std::vector<Score>{}) << target;
      EXPECT_GT(std::inner_product(tight.begin(), tight.end(), bounds.begin(), 0, std::plus{}, std::less{}),
                200)
          << target;
    });
  }
}

TEST(Screen, RunsNeverRuleOutANearerRow) {
  on_every_target([](const char* target) {
    Random random{14};
    for (const std::size_t pixels : {3, 64, 65, 255, 784}) {
      FrameStore store(pixels);
      Screen screen(pixels, Metric::manhattan);
      // Dark, bright and ordinary rows, since the threshold treats each differently.
      const std::array shades{grey_frame(random, pixels, 0, 20), grey_frame(random, pixels, 235, 255),
                              grey_frame(random, pixels)};
      while (store.size() < 53) {
        Bytes frame = inverted(random, shades[store.size() % 3], random.below(1 + pixels / 16));
        frame[random.below(pixels)] ^= static_cast<std::uint8_t>(random.below(16));
        store.intern(frame);
      }
      for (const Row& row : store.contents().rows) screen.append(row);
      for (std::uint32_t query = 0; query < 53; query += 4) {
        // Each row just meets the threshold that its own score gives.
        const auto row = static_cast<std::uint32_t>((query + 3 * random.below(17)) % 51);
        const Pixels x = store[FrameId{query}];
        const Pixels y = store[FrameId{row}];
        const Bar bar{Metric::manhattan, std::min(score_of(Metric::manhattan, x, y), Score::perfect),
                      static_cast<std::uint32_t>(distance_of(x, y))};
        if (bar.score == Score::none) continue;
        ASSERT_TRUE(screen.prepare(screen[query], bar.score, 0));
        screen.bound({0, 53});
        EXPECT_GE(screen.bound_of(row),
                  Closeness(Metric::manhattan, pixels, screen[query].sums).least_for(bar))
            << target << ", " << pixels << " pixels";
      }
    }
  });
}

TEST(Screen, BitsNeverRuleOutABetterRow) {
  on_every_target([](const char* target) {
    Random random{4};
    for (const std::size_t pixels : {7, 32, 33, 121, 784}) {
      FrameStore store(pixels);
      while (store.size() < 37) store.intern(binary_frame(random, pixels));
      for (const Metric metric : all_metrics) {
        Screen screen(pixels, metric);
        for (const Row& row : store.contents().rows) screen.append(row);
        ASSERT_TRUE(screen.prepare(screen[20], Score{1}, 0));
        EXPECT_EQ(screen.bound({0, 37}), 20) << target;
        EXPECT_EQ(wrongly_ruled_out(store, metric, FrameId{20}, &screen.bound_of(0), 37),
                  std::vector<Score>{});
      }
    }
  });
}

}  // namespace
}  // namespace tapline::frame_tests
