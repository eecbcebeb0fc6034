// The lifetimes of frames, without a simulation.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "modules/core/random.hpp"
#include "modules/frames/frame_index.hpp"
#include "sim/run/judging.hpp"
#include "sim/run/noise.hpp"

namespace tapline::testing {
namespace {

using Bytes = std::vector<std::uint8_t>;

Bytes random_bytes(Random& random, std::size_t pixels, bool binary) {
  Bytes bytes(pixels);
  for (std::uint8_t& pixel : bytes)
    pixel = static_cast<std::uint8_t>(binary ? 255 * random.below(2) : random.below(256));
  return bytes;
}

Bytes bytes_of(const FrameStore& store, FrameId frame) { return {store[frame].begin(), store[frame].end()}; }

void free_all_but(FrameStores& stores, const FrameHolder& holder) { stores.free_unheld(std::array{&holder}); }

void free_all_but(FrameStores& stores, const Sequence& frames) {
  free_all_but(stores, FrameLister([&](HeldFrames& held) { held.add(frames); }));
}

TEST(FreeingInAStore, SparesPermanentAndListedFramesAndReusesTheOtherHandles) {
  FrameStores stores;
  FrameStore& store = stores.of_size(1);
  const FrameId permanent = store.intern(Bytes{1});
  const FrameId listed = store.intern_temporary(Bytes{2});
  const FrameId kept = store.intern_temporary(Bytes{3});
  const FrameId interned_again = store.intern_temporary(Bytes{4});
  const FrameId unheld = store.intern_temporary(Bytes{5});
  store.keep(kept);
  EXPECT_EQ(store.intern(Bytes{4}), interned_again);
  EXPECT_EQ(store.intern_temporary(Bytes{1}), permanent);
  free_all_but(stores, Sequence{listed, no_frame});

  EXPECT_EQ(store.intern_temporary(Bytes{6}), unheld);
  EXPECT_EQ(store.generation(unheld), 1U);
  EXPECT_EQ(store.intern_temporary(Bytes{5}), FrameId{5});
  for (const FrameId frame : {permanent, listed, kept, interned_again}) {
    EXPECT_EQ(store.intern_temporary(Bytes{static_cast<std::uint8_t>(index_of(frame) + 1)}), frame);
    EXPECT_EQ(store.generation(frame), 0U);
  }
}

TEST(FreeingInAStore, AHolderThatListsNothingHoldsEverything) {
  FrameStores stores;
  const FrameId frame = stores.of_size(1).intern_temporary(Bytes{1});
  free_all_but(stores, FrameHolder{});
  EXPECT_EQ(stores.of_size(1).generation(frame), 0U);
}

TEST(FreeingInAStore, NoSystemFreesWhatAnotherMayHold) {
  FrameStores stores;
  FrameStore& store = stores.of_size(1);
  auto first = stores.attach_system();
  const FrameId of_first = store.intern_temporary(Bytes{1});
  const auto second = stores.attach_system();
  const FrameId of_either = store.intern_temporary(Bytes{2});
  free_all_but(stores, Sequence{});
  EXPECT_EQ(store.generation(of_either), 0U);
  first.reset();
  free_all_but(stores, Sequence{});
  EXPECT_EQ(store.generation(of_first), 0U);
  EXPECT_EQ(store.generation(of_either), 1U);
}

TEST(FreeingInAStore, TheSwitchForTestsOverwritesFreedPixels) {
  ::setenv("TAPLINE_FREE_FRAMES", "always", 1);
  FrameStores stores;
  const Pixels pixels = stores.of_size(1)[stores.of_size(1).intern_temporary(Bytes{1})];
  EXPECT_TRUE(stores.worth_freeing());
  free_all_but(stores, Sequence{});
  EXPECT_NE(pixels[0], 1);
}

// Two indexes share tables and cached searches, while their frames and the queries come and go.
TEST(FreeingInAStore, SearchesStayExactWhileHandlesAreReused) {
  ::setenv("TAPLINE_FREE_FRAMES", "always", 1);
  constexpr std::size_t pixels = 64;
  constexpr Slot slots = 40;
  for (const bool binary : {false, true}) {
    Random random{binary ? 1U : 2U};
    FrameStores stores;
    FrameStore& store = stores.of_size(pixels);
    std::array indexes{FrameIndex{store, Metric::euclidean}, FrameIndex{store, Metric::euclidean}};
    const auto fresh = [&] { return store.intern_temporary(random_bytes(random, pixels, binary)); };
    while (indexes[0].size() < slots) indexes[1].add(indexes[0][indexes[0].add(fresh())]);
    const FrameLister holder([&](HeldFrames& held) {
      for (const FrameIndex& index : indexes) index.list_frames(held);
    });
    for (int round = 0; round < 3000; ++round) {
      const FrameId query = fresh();
      for (FrameIndex& index : indexes) {
        if (random.below(3) == 0) index.replace(static_cast<Slot>(random.below(slots)), fresh());
        if (round / 500 == 3) continue;  // For a while, frames are replaced without any search.
        Score best = Score::none;
        for (Slot slot = 0; slot < slots; ++slot)
          best = std::max(best, store.score(Metric::euclidean, query, index[slot]));
        ASSERT_EQ(index.best(query, Score{1}).score, best) << round;
      }
      free_all_but(stores, holder);
    }
    EXPECT_LT(store.size(), 20 * slots);
  }
}

/// The rule of `Lessons::is_right`, on a list of every taught frame with the clean frame that it stands for.
bool is_right_by_rule(const FrameStore& store, const std::vector<std::pair<FrameId, FrameId>>& taught,
                      FrameId output, FrameId wanted) {
  Score worst_copy = Score::identical;
  for (const auto& [frame, clean] : taught) {
    if (clean == wanted) worst_copy = std::min(worst_copy, store.score(Metric::pearson, frame, clean));
  }
  const auto rank = [&](const auto& pair) {
    return std::pair{store.score(Metric::pearson, output, pair.first),
                     store.score(Metric::euclidean, output, pair.first)};
  };
  const auto nearest = *std::ranges::max_element(taught, {}, rank);
  const Score least =
      std::clamp(worst_copy, threshold_for(Metric::pearson, 0.5), threshold_for(Metric::pearson, 0.98));
  return rank(nearest).first >= least && nearest.second == wanted;
}

TEST(FreeingLessons, JudgingInChunksFollowsTheRuleAndHoldsFewCopies) {
  ::setenv("TAPLINE_FREE_FRAMES", "always", 1);
  constexpr Shape shape{256, 256};  // 127 copies fill a chunk.
  const NoisyLesson lesson{.noise = {.invert = 0.02}, .presentations = 150, .key = 7};
  FrameStores stores;
  const Patterns patterns(shape, stores);
  FrameStore& store = patterns.frames();
  // The model's store frees nothing. The clean frames have the same handles in both.
  FrameStore all(shape.pixels());
  Random random{3};
  StoredSequence sequence;
  std::vector<std::pair<FrameId, FrameId>> taught;
  while (sequence.cs.size() < 4) {
    const Bytes bytes = random_bytes(random, shape.pixels(), true);
    sequence.cs.push_back(store.intern(bytes));
    taught.emplace_back(all.intern(bytes), sequence.cs.back());
  }
  NoiseMaker noise(all, shape.width);
  for (std::uint64_t presentation = 0; presentation < lesson.presentations; ++presentation) {
    for (std::size_t at = 0; at < sequence.cs.size(); ++at) {
      const Random draws = random_for(lesson.key, Draw::cs_noise, presentation, at);
      taught.emplace_back(noise.add_noise(sequence.cs[at], lesson.noise, draws), sequence.cs[at]);
    }
  }

  Lessons lessons(patterns, [&] { free_all_but(stores, lessons); });
  lessons.add(sequence);
  lessons.add(lesson);
  ASSERT_TRUE(lessons.needs_batches());
  // Copies from the first, a middle and the last chunk, with no, little and much further noise.
  std::vector<std::pair<FrameId, FrameId>> outputs;
  for (const std::size_t copy : {std::size_t{5}, std::size_t{302}, taught.size() - 1}) {
    for (const double share : {0.0, 0.01, 0.1}) {
      const FrameId in_model = noise.add_noise(taught[copy].first, {.invert = share}, Random{copy});
      outputs.emplace_back(store.intern_temporary(bytes_of(all, in_model)), in_model);
      lessons.add_to_batch(outputs.back().first);
    }
  }
  int right = 0;
  for (const auto& [output, in_model] : outputs) {
    for (const FrameId wanted : sequence.cs) {
      const bool expected = is_right_by_rule(all, taught, in_model, wanted);
      EXPECT_EQ(lessons.is_right(output, wanted), expected);
      right += expected ? 1 : 0;
    }
  }
  EXPECT_EQ(right, 6);  // Not with much noise.
  EXPECT_LT(store.size(), taught.size() / 3);
}

}  // namespace
}  // namespace tapline::testing
