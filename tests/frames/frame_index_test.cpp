#include "modules/frames/frame_index.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <functional>

#include "modules/frames/search_table.hpp"
#include "tests/frames/sample_frames.hpp"

namespace tapline::frame_tests {
namespace {

using Slots = std::vector<Slot>;

Slots winners_of(const Match& match) { return {match.winners.begin(), match.winners.end()}; }

/// An index beside a plain list of its frames.
struct CheckedIndex {
  FrameStore* store;
  Metric metric;
  FrameIndex index{*store, metric};
  std::vector<FrameId> plain{};

  void add(FrameId frame) {
    EXPECT_EQ(index.add(frame), plain.size());
    plain.push_back(frame);
  }

  void replace(std::size_t slot, FrameId frame) {
    index.replace(static_cast<Slot>(slot), frame);
    plain[slot] = frame;
  }

  using Scored = std::vector<std::pair<Score, Slot>>;

  Scored by_brute_force(FrameId query, Score threshold) const {
    Scored reached;
    for (Slot slot = 0; slot < plain.size(); ++slot) {
      if (plain[slot] == no_frame) continue;
      const Score score = score_of(metric, (*store)[query], (*store)[plain[slot]]);
      if (score != Score::none && score >= threshold) reached.emplace_back(score, slot);
    }
    return reached;
  }

  void check_reaching(FrameId query, Score threshold) {
    Scored reached = index.reaching(query, threshold);
    std::ranges::sort(reached, {}, &Scored::value_type::second);
    EXPECT_EQ(reached, by_brute_force(query, threshold));
  }

  Slots search(FrameId query, Score threshold) {
    Score best = Score::none;
    std::int64_t least_cost = INT64_MAX;
    Slots winners;
    for (const auto& [score, slot] : by_brute_force(query, threshold)) {
      const std::int64_t cost = metric == Metric::manhattan
                                    ? distance_of((*store)[query], (*store)[plain[slot]])
                                    : -static_cast<std::int64_t>(score);
      if (cost < least_cost) {
        winners.clear();
        least_cost = cost;
        best = score;
      }
      if (cost == least_cost) winners.push_back(slot);
    }
    const Match match = index.best(query, threshold);
    EXPECT_EQ(match.score, best);
    EXPECT_EQ(winners_of(match), winners);
    return winners;
  }

  /// Mostly about the newest frames, which other indexes have just searched for.
  void ask_around(int step, Random& random) {
    const auto among_last = [&](std::size_t count) {
      return FrameId{
          static_cast<std::uint32_t>(store->size() - 1 - random.below(std::min(store->size(), count)))};
    };
    search(among_last(4), threshold_for(metric, static_cast<double>(random.below(5)) / 4));
    if (step % 8 == 0) search(among_last(store->size()), Score::none);
    if (step % 8 == 1) check_reaching(among_last(4), threshold_for(metric, random.unit()));
  }
};

TEST(FrameIndex, ReportsTiesInOrderAndAnIdenticalFrameAlone) {
  FrameStore store(4);
  const FrameId ramp = store.intern(Bytes{1, 2, 3, 4});
  const FrameId steeper = store.intern(Bytes{2, 4, 6, 8});
  FrameIndex index(store, Metric::pearson);
  for (const FrameId frame : {steeper, ramp, store.intern(Bytes{4, 3, 2, 1}), steeper}) index.add(frame);
  const FrameId raised = store.intern(Bytes{11, 12, 13, 14});

  EXPECT_EQ(winners_of(index.best(raised, Score::perfect)), (Slots{0, 1, 3}));
  EXPECT_EQ(winners_of(index.best(raised, Score::identical)), Slots{});
  EXPECT_EQ(winners_of(index.best(ramp, Score{1})), Slots{1});
  index.replace(1, no_frame);
  EXPECT_EQ(winners_of(index.best(ramp, Score{1})), (Slots{0, 3}));
  EXPECT_EQ(winners_of(index.best(no_frame, Score{1})), Slots{});
  EXPECT_EQ(index.size(), 4);
  EXPECT_EQ(index[1], no_frame);
}

/// Four indexes, three of one metric, take the same changes with some left out, and the same queries at
/// different times.
void churn(std::size_t pixels, Metric metric, Random& random, const std::function<Bytes()>& draw) {
  FrameStore store(pixels);
  std::vector<CheckedIndex> indexes;
  for (const Metric each : {metric, metric, metric, Metric::cosine}) indexes.push_back({&store, each});
  for (int step = 0; step < 500 && !::testing::Test::HasFailure(); ++step) {
    const FrameId frame = store.intern(draw());
    const bool grows = step < 3 || random.below(step < 200 ? 3 : 30) == 0;
    const std::uint64_t slot = random.next();
    for (CheckedIndex& index : indexes) {
      index.ask_around(step, random);
      if (step > 0 && random.below(12) == 0) continue;
      if (grows) {
        index.add(frame);
      } else {
        index.replace(slot % std::min<std::size_t>(index.plain.size(), 1 + step / 5),
                      step % 16 == 0 ? no_frame : frame);
      }
    }
  }
}

TEST(FrameIndex, EqualsBruteForceOnBinaryFrames) {
  Random random{5};
  on_every_target([&](const char* target) {
    SCOPED_TRACE(target);
    for (const Metric metric : all_metrics)
      churn(37, metric, random, [&] { return binary_frame(random, 37, 8); });
  });
}

TEST(FrameIndex, EqualsBruteForceOnGreyFrames) {
  Random random{6};
  on_every_target([&](const char* target) {
    SCOPED_TRACE(target);
    for (const Metric metric : all_metrics)
      churn(70, metric, random, [&] { return banded_frame(random, 70); });
  });
}

TEST(FrameIndex, EqualsBruteForceOnAwkwardFrames) {
  Random random{7};
  for (const Metric metric : all_metrics) {
    // Repeats, constants and ties.
    for (const std::size_t pixels : {1, 2, 4})
      churn(pixels, metric, random, [&] { return grey_frame(random, pixels, 0, 3); });
    // So little contrast that floats cancel.
    churn(300, metric, random, [&] { return grey_frame(random, 300, 254, 255); });
    // A rare grey frame among binary ones.
    churn(40, metric, random,
          [&] { return random.below(90) == 0 ? grey_frame(random, 40) : binary_frame(random, 40); });
  }
}

/// Grows two indexes, the second with a tenth left out, and searches them often enough to pay for sketches.
void grow_and_search(std::array<CheckedIndex, 2>& indexes, std::size_t size, Random& random) {
  auto& [whole, partial] = indexes;
  FrameStore& store = *whole.store;
  while (whole.plain.size() < size) {
    whole.add(store.intern(banded_frame(random, store.pixels())));
    if (random.below(10) > 0) partial.add(whole.plain.back());
  }
  const auto noisy = [&] {
    return store.intern(inverted(random, store[whole.plain[random.below(size)]], random.below(8)));
  };
  for (int warming = 0; warming < 1'500; ++warming) whole.index.best(noisy(), Score{1});
  for (int step = 0; step < 100; ++step) {
    const FrameId query = noisy();
    for (CheckedIndex& index : indexes) {
      const Slots winners = index.search(query, threshold_for(index.metric, 0.6));
      if (step % 10 == 1) index.check_reaching(query, threshold_for(index.metric, 0.7));
      if (!winners.empty() && step % 3 == 0) index.replace(winners[0], query);
    }
  }
}

TEST(FrameIndex, EqualsBruteForceOnceItHasSketches) {
  Random random{8};
  for (const Metric metric : all_metrics) {
    FrameStore store(64);
    std::array<CheckedIndex, 2> indexes{{{&store, metric}, {&store, metric}}};
    grow_and_search(indexes, 600, random);
    grow_and_search(indexes, 2'500, random);  // Enough growth to learn the basis again.
  }
}

/// Adds frames that range from blank to full. Many have equal ink.
void add_all_inks(CheckedIndex& index, std::size_t count, bool grey, Random& random) {
  const std::size_t pixels = index.store->pixels();
  while (count-- > 0) {
    const auto one_in = static_cast<unsigned>(2 + random.below(30));
    Bytes frame = grey ? banded_frame(random, pixels) : binary_frame(random, pixels, one_in);
    if (random.below(2) == 0) std::ranges::transform(frame, frame.begin(), std::bit_not<std::uint8_t>{});
    index.add(index.store->intern(frame));
  }
}

FrameId near_any_frame(FrameStore& store, Random& random) {
  const FrameId original{static_cast<std::uint32_t>(random.below(store.size()))};
  return store.intern(inverted(random, store[original], random.below(5)));
}

/// Some winners are then emptied or replaced, so that the table holds a better row than the index does.
void search_and_replace(CheckedIndex& index, Random& random) {
  for (int step = 0; step < 30; ++step) {
    const FrameId query = near_any_frame(*index.store, random);
    const Slots winners = index.search(query, threshold_for(index.metric, random.unit()));
    if (step % 5 == 0) index.check_reaching(query, threshold_for(index.metric, 0.7));
    if (winners.empty() || step % 3 != 0) continue;
    index.replace(winners[0], step % 2 == 0 ? no_frame : near_any_frame(*index.store, random));
    index.search(query, threshold_for(index.metric, 0.5));
  }
}

void check_order_of_ink(Metric metric, bool grey, Random& random) {
  FrameStore store(45);
  CheckedIndex index{&store, metric};
  add_all_inks(index, 1'500, grey, random);
  search_and_replace(index, random);
  // New rows are searched out of order, until that has paid for sorting again.
  add_all_inks(index, 1'300, grey, random);
  search_and_replace(index, random);
  for (int step = 0; step < 4'000; ++step) index.index.best(near_any_frame(store, random), Score{1});
  search_and_replace(index, random);
}

TEST(FrameIndex, EqualsBruteForceOnceItsRowsAreInOrderOfInk) {
  Random random{15};
  for (const Metric metric : all_metrics) check_order_of_ink(metric, false, random);
  check_order_of_ink(Metric::manhattan, true, random);
}

TEST(FrameIndex, EqualsBruteForceWithSketchesOfSeveralParts) {
  Random random{19};
  for (const Metric metric : product_metrics) {
    FrameStore store(300);
    CheckedIndex index{&store, metric};
    while (store.size() < 1'603) index.add(store.intern(banded_frame(random, 300, 60)));
    // So much noise leaves rows for every part.
    const auto noisy = [&] {
      return store.intern(inverted(random, store[index.plain[random.below(1'603)]], 50));
    };
    for (int warming = 0; warming < 200; ++warming) index.index.best(noisy(), Score{1});
    on_every_target([&](const char* target) {
      SCOPED_TRACE(target);
      for (int step = 0; step < 6; ++step) index.search(noisy(), Score{1});
      index.check_reaching(noisy(), threshold_for(metric, 0.3));
    });
  }
}

TEST(FrameIndex, EqualsBruteForceForOldQueriesWhileItsRowsAreSortedInTurnForGreyAndBinaryOnes) {
  Random random{20};
  FrameStore store(160);
  CheckedIndex index{&store, Metric::pearson};
  const auto add = [&](std::size_t count) {
    for (; count > 0; --count) {
      Bytes frame = banded_frame(random, 160, 20);
      for (std::uint8_t& pixel : frame) pixel = pixel < 128 ? 0 : 255;
      index.add(store.intern(frame));
    }
  };
  const auto query = [&](bool grey) {
    return store.intern(grey ? banded_frame(random, 160, 20) : inverted(random, store[index.plain[0]], 50));
  };
  add(1'000);
  std::vector<FrameId> old;
  for (int round = 0; round < 6; ++round) {
    for (int count = 0; count < 10; ++count) old.push_back(query(count % 2 == 0));
    for (const FrameId frame : old) index.search(frame, Score{1});
    add(150);
    for (int step = 0; step < 500; ++step) index.index.best(query(round % 2 == 0), Score{1});
  }
}

TEST(FrameIndex, EqualsBruteForceWhileItsRowsDriftThroughManyTables) {
  Random random{12};
  for (const Metric metric : all_metrics) {
    FrameStore store(64);
    CheckedIndex means{&store, metric};
    while (means.plain.size() < 600) means.add(store.intern(banded_frame(random, 64)));
    // A few rows change often, so their old versions outnumber the one that is held.
    for (int step = 0; step < 4'000; ++step) {
      const std::size_t slot = random.below(step % 2 == 0 ? 5 : 600);
      const FrameId query = store.intern(inverted(random, store[means.plain[slot]], 1));
      means.index.best(query, Score{1});
      if (step % 37 == 0) means.search(query, threshold_for(metric, 0.6));
      Bytes moved(store[means.plain[slot]].begin(), store[means.plain[slot]].end());
      moved[random.below(64)] ^= 1U;
      means.replace(slot, store.intern(moved));
    }
  }
}

TEST(FrameIndex, SiblingsShareOneTableWhichShedsOldFrames) {
  Random random{9};
  FrameStore store(20);
  std::vector<FrameIndex> siblings;
  while (siblings.size() < 5) siblings.emplace_back(store, Metric::pearson);
  for (Slot step = 0; step < 2'000; ++step) {
    const FrameId frame = store.intern(grey_frame(random, 20));
    for (FrameIndex& index : siblings) {
      index.best(frame, Score{1});
      if (step < 100) index.add(frame);
      index.replace(step % 100, frame);
    }
  }
  std::vector<std::size_t> sizes;
  for (const auto& offer : store.contents().tables)
    if (const auto table = offer.lock()) sizes.push_back(table->size());
  ASSERT_EQ(sizes.size(), 1);
  EXPECT_LT(sizes[0], 250);
}

TEST(FrameIndex, StaysRightAfterForgettingOldSearches) {
  Random random{10};
  FrameStore store(8);
  CheckedIndex index{&store, Metric::pearson};
  while (index.plain.size() < 20) index.add(store.intern(grey_frame(random, 8)));
  for (int step = 0; step < 140'000; ++step) {
    const FrameId query = store.intern(grey_frame(random, 8));
    index.index.best(query, Score{1});
    if (step % 100 == 0)
      index.search(FrameId{static_cast<std::uint32_t>(random.below(store.size()))}, Score{1});
  }
}

}  // namespace
}  // namespace tapline::frame_tests
