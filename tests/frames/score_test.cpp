#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>
#include <set>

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
    for (const std::size_t pixels : {1, 3, 15, 16, 63, 64, 65, 121, 784, 32'769, 150'000}) {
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

      Blocks padded((pixels + 15) / 16 * 4);
      padded.resize(rows.size());
      std::vector<std::uint32_t> words(padded.words_per_row());
      for (std::size_t row = 0; row < rows.size(); ++row) {
        std::memcpy(words.data(), rows[row], pixels);
        padded.set(row, words.data());
      }
      PerRow<double> of_block{};
      kernels::multiply_block(frame.data(), padded, 0, of_block);
      std::copy_n(of_block.begin(), rows.size(), products.begin());
      EXPECT_EQ(products, expected) << target << ", " << pixels << " pixels in a block";
    }
  });
}

TEST(SearchKernels, ScanSketchesAsAPlainLoopDoes) {
  on_every_target([](const char* target) {
    Random random{18};
    for (const std::size_t words : {1, 4, 8, 13, 64}) {
      kernels::SketchQuery query{.words = words, .start = -77, .unit = 1};
      // With 64 words, the first row gives the largest sum that there can be.
      for (std::int16_t& factor : query.factors)
        factor =
            static_cast<std::int16_t>(words == 64 ? 32'000 : static_cast<int>(random.below(64'001)) - 32'000);
      Blocks rows(words + 1);
      rows.resize(block_rows);
      PerRow<float> expected{};
      for (std::size_t row = 0; row < block_rows; ++row) {
        const Bytes levels = grey_frame(random, 4 * words, row == 0 ? 255 : 0);
        std::vector<std::uint32_t> packed(words + 1);
        std::memcpy(packed.data(), levels.data(), levels.size());
        rows.set(row, packed.data());
        expected[row] = static_cast<float>(
            std::inner_product(levels.begin(), levels.end(), query.factors.begin(), std::int64_t{-77}));
      }
      PerRow<float> bounds{};
      const std::size_t best = kernels::scan_sketches({0, 1, &bounds}, query, rows);
      EXPECT_EQ(bounds, expected) << target << ", " << words << " words";
      EXPECT_EQ(expected.at(best), std::ranges::max(expected)) << target;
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
std::vector<Score> wrongly_ruled_out(FrameStore& store, Metric metric, FrameId query,
                                     const std::vector<float>& bounds) {
  const Closeness closeness(metric, store.pixels(), store.contents().row(query).sums);
  std::vector<Score> wrong;
  for (std::uint32_t row = 0; row < bounds.size(); ++row) {
    const Score score = std::min(score_of(metric, store[query], store[FrameId{row}]), Score::perfect);
    const bool ranked = score != Score::none && !closeness.matches_nothing();
    if (ranked && !(bounds[row] >= closeness.least_for({metric, score}))) wrong.push_back(score);
  }
  return wrong;
}

Sketches sketches_of(FrameStore& store, Metric metric, std::size_t sample) {
  const std::vector<Row>& rows = store.contents().rows;
  Sketches sketches({rows.data(), sample}, store.pixels(), metric, Basis::most_directions);
  sketches.resize(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) sketches.set(row, rows[row]);
  return sketches;
}

/// Every row's bound after each part.
std::vector<std::vector<float>> bounds_by_part(Sketches& sketches, Row query) {
  std::vector<PerRow<float>> scanned(blocks_for(sketches.size()));
  const kernels::Scan scan{0, scanned.size(), scanned.data()};
  sketches.prepare(query);
  sketches.bound(scan);
  kernels::Survivors all;
  kernels::pick(scan, kernels::no_chance, all);
  std::vector<std::vector<float>> bounds(sketches.parts());
  for (std::size_t part = 0; part < sketches.parts(); ++part) {
    if (part > 0) sketches.refine(part, kernels::no_chance, all);
    for (std::size_t row = 0; row < sketches.size(); ++row)
      bounds[part].push_back(all.bounds.at(row / block_rows)[row % block_rows]);
  }
  return bounds;
}

/// With sketches learned from the first of `frames`, checks each frame as a query. Counts the rows that the
/// first part leaves at a similarity of 0.99.
std::size_t check_sketches(const std::vector<Bytes>& frames, Metric metric, std::size_t sample = 32) {
  FrameStore store(frames[0].size());
  for (const Bytes& frame : frames) store.intern(frame);
  Sketches sketches = sketches_of(store, metric, sample);
  std::size_t left = 0;
  for (std::uint32_t query = 0; query < store.size(); ++query) {
    const Row frame = store.contents().row(FrameId{query});
    const auto by_part = bounds_by_part(sketches, frame);
    for (const std::vector<float>& bounds : by_part)
      EXPECT_EQ(wrongly_ruled_out(store, metric, FrameId{query}, bounds), std::vector<Score>{});
    const float least =
        Closeness(metric, store.pixels(), frame.sums).least_for({metric, threshold_for(metric, 0.99)});
    left += std::ranges::count_if(by_part[0], [&](float bound) { return bound >= least; });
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

TEST(Sketches, RuleOutRandomFramesBySomeOfTheirPixels) {
  Random random{11};
  std::vector<Bytes> frames(500);
  std::ranges::generate(frames, [&] { return grey_frame(random, 768); });
  // The first part leaves out five sixths, which add only about 0.83 to a correlation, so each frame is left
  // with itself alone.
  EXPECT_EQ(check_sketches(frames, Metric::pearson, 500), 500);
}

TEST(Sketches, EachPartTightensBoundsAndNeverRulesOutABetterRow) {
  Random random{13};
  // With 260 bands, every part has something to add.
  FrameStore store(780);
  while (store.size() < 523) store.intern(banded_frame(random, 780, 260));
  for (const Metric metric : product_metrics) {
    Sketches sketches = sketches_of(store, metric, store.size());
    ASSERT_EQ(sketches.parts(), 9);
    on_every_target([&](const char* target) {
      const FrameId query{static_cast<std::uint32_t>(random.below(store.size()))};
      const auto bounds = bounds_by_part(sketches, store.contents().row(query));
      EXPECT_EQ(wrongly_ruled_out(store, metric, query, bounds.back()), std::vector<Score>{}) << target;
      for (std::size_t part = 1; part < bounds.size(); ++part) {
        const int tighter = std::inner_product(bounds[part].begin(), bounds[part].end(),
                                               bounds[part - 1].begin(), 0, std::plus{}, std::less{});
        EXPECT_GT(tighter, 500) << target << ", part " << part;
      }
    });
  }
}

TEST(Sketches, PutSimilarRowsInOneBlockAndKeepTheirBounds) {
  Random random{16};
  // Two kinds of frame take turns, so at first every block has both.
  const std::array kinds{banded_frame(random, 120, 20), banded_frame(random, 120, 20)};
  FrameStore store(120);
  while (store.size() < 256) store.intern(inverted(random, kinds[store.size() % 2], 2));
  Sketches sketches = sketches_of(store, Metric::pearson, 256);
  const Row query = store.contents().row(FrameId{0});
  const std::vector<float> before = bounds_by_part(sketches, query).back();

  const std::vector<std::uint32_t> order = sketches.similar_rows_together();
  sketches.reorder(order);
  const std::vector<float> after = bounds_by_part(sketches, query).back();
  EXPECT_EQ(std::set(order.begin(), order.end()).size(), 256);
  for (std::size_t row = 0; row < 256; ++row) {
    EXPECT_EQ(order[row] % 2, order[row - row % block_rows] % 2);
    EXPECT_EQ(after[row], before[order[row]]);
  }
}

void append_all(Screen& screen, FrameStore& store) {
  for (auto row = static_cast<std::uint32_t>(screen.size()); row < store.size(); ++row)
    screen.append(store.contents().row(FrameId{row}));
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
      append_all(screen, store);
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
        EXPECT_GE(screen.take_bound(row),
                  Closeness(Metric::manhattan, pixels, screen[query].sums).least_for(bar))
            << target << ", " << pixels << " pixels";
      }
    }
  });
}

TEST(Screen, BitsNeverRuleOutABetterRow) {
  on_every_target([](const char* target) {
    Random random{4};
    for (const std::size_t pixels : {7, 32, 33, 64, 121, 784, 2'100}) {
      FrameStore store(pixels);
      while (store.size() < 37) store.intern(binary_frame(random, pixels));
      for (const Metric metric : all_metrics) {
        Screen screen(pixels, metric);
        append_all(screen, store);
        ASSERT_TRUE(screen.prepare(screen[20], Score{1}, 0));
        EXPECT_EQ(screen.bound({0, 37}), 20) << target;
        std::vector<float> bounds;
        for (std::uint32_t row = 0; row < 37; ++row) {
          bounds.push_back(screen.take_bound(row));
          std::uint64_t overlap = 0;
          screen.find_overlaps({&row, 1}, &overlap);
          const Pixels x = store[FrameId{20}];
          const std::uint64_t products =
              std::inner_product(x.begin(), x.end(), store[FrameId{row}].begin(), std::uint64_t{0});
          EXPECT_EQ(overlap, metric == Metric::manhattan ? products / 255 : products) << target;
        }
        EXPECT_EQ(wrongly_ruled_out(store, metric, FrameId{20}, bounds), std::vector<Score>{});
      }
    }
  });
}

TEST(Screen, SortsAfterItsFirstSearchAndAgainOnceNewRowsHaveCostEnough) {
  Random random{17};
  FrameStore store(64);
  Screen screen(64, Metric::pearson);
  const auto searches_until_sorted = [&](std::size_t rows) {
    while (store.size() < rows) store.intern(binary_frame(random, 64));
    append_all(screen, store);
    int searches = 0;
    for (; !screen.worth_sorting() && searches < 10'000; ++searches) screen.prepare(screen[0], Score{1}, 0);
    screen.sort();
    EXPECT_EQ(screen.rows_in_ink_order(), rows);
    for (std::size_t row = 1; row < rows; ++row)
      EXPECT_LE(screen[row - 1].sums.pixels, screen[row].sums.pixels);
    return searches;
  };
  EXPECT_EQ(searches_until_sorted(800), 1);
  const int later = searches_until_sorted(1'600);
  EXPECT_GT(later, 100);
  EXPECT_LT(later, 2'000);
}

}  // namespace
}  // namespace tapline::frame_tests
