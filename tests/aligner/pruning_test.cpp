// The shortcuts must give what an `Alignment` gives when it is made afresh and renews every cost.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>

#include "modules/comparators/aligner/cue_matcher.hpp"
#include "modules/core/random.hpp"

namespace tapline::testing {
namespace {

using Frames = std::vector<FrameId>;
using Source = AlignerAnswer::Source;

/// Places that a test fills by hand.
struct Learned {
  Learned(std::size_t pixels, Bits bits, int cost_bits)
      : store(pixels), places{store, frames, labels, map, bits, (1 << cost_bits) - 1, {}, {}, &store} {}

  static Slot slot_of(FrameIndex& index, FrameId frame) {
    if (frame == no_frame) return no_slot;
    for (Slot slot = 0; slot < index.size(); ++slot) {
      if (index[slot] == frame) return slot;
    }
    return index.add(frame);
  }
  FrameId flat(std::size_t level) {
    return store.intern(std::vector(store.pixels(), static_cast<std::uint8_t>(level)));
  }
  void add_place(FrameId key, FrameId label) {
    map.observe(Mode::learn, false);
    places.keys.push_back(slot_of(frames, key));
    places.replies.push_back({Source::labels, slot_of(labels, label)});
  }
  void learn(const Frames& recording, std::size_t label, bool cyclic = false) {
    map.observe(cyclic ? Mode::prime : Mode::clear, false);
    if (!cyclic) add_place(no_frame, flat(label));
    for (const FrameId frame : recording) add_place(frame, flat(label));
  }

  FrameStore store;
  FrameIndex frames{store, Metric::manhattan};
  FrameIndex labels{store, Metric::manhattan};
  PlaceMap map;
  LearnedPlaces places;
};

/// Makes seeded memories, settings and cues, with many ties, extreme values and costs at the ceiling.
class Drawn {
 public:
  explicit Drawn(std::uint64_t seed)
      : random_{seed},
        learned(longest_ > 40 ? 1 : one_of<std::size_t>({1, 1, 1, 2, 3, 17, 140}),
                Bits{one_of<std::uint64_t>({8, 8, 8, 3, 1})}, one_of({28, 28, 28, 16, 10})) {
    settings.power = one_of({0, 1, 1, 2, 2});
    settings.slope = one_of({0, 0, 1, 4});
    settings.level = settings.slope == 0 ? 1 : random_.below(2);
    settings.centre = one_of({0, 0, 1});
    settings.slack = one_of({0, 0, 1, 4});
    settings.warp = one_of<std::uint64_t>({0, 1, 40, 900, 50'000, most_cost});
    settings.edge = one_of<std::uint64_t>({0, 1, 40, 900, 50'000, most_cost});
  }

  void learn_recordings() {
    const std::size_t labels = one_of({1, 2, 5, 40});
    for (std::size_t left = one_of({2, 15, 16, 31, 48}); left > 0; --left) {
      recordings_.push_back(recording());
      learned.learn(recordings_.back(), random_.below(labels));
    }
  }

  /// A new recording, or a learned one at another speed.
  Frames recording() {
    Frames frames;
    if (!recordings_.empty() && random_.below(3) > 0) {
      const Frames& model = recordings_[random_.below(recordings_.size())];
      const bool warps = random_.below(2) == 0;
      for (std::size_t at = 0; at < model.size() && frames.size() < longest_;
           at += warps ? random_.below(3) : 1)
        frames.push_back(model[at]);
      if (random_.below(2) == 0) frames[random_.below(frames.size())] = learned.flat(random_.below(256));
      return frames;
    }
    std::vector<std::uint8_t> pixels(learned.store.pixels(), static_cast<std::uint8_t>(random_.below(256)));
    frames.resize(random_.below(4) == 0 ? 1 + random_.below(longest_) : longest_);
    for (FrameId& frame : frames) {
      for (std::uint8_t& pixel : pixels) {
        const int step = static_cast<int>(random_.below(2 * stride_ + 1)) - stride_;
        pixel = static_cast<std::uint8_t>(std::clamp(pixel + step, 0, 255));
      }
      frame = learned.store.intern(pixels);
    }
    return frames;
  }

  Frames cue() {
    Frames cue = recording();
    if (random_.below(4) == 0) std::ranges::copy(recording(), std::back_inserter(cue));
    while (random_.below(3) == 0) cue[random_.below(cue.size())] = no_frame;
    return cue;
  }

  template <typename Value>
  Value one_of(std::initializer_list<Value> values) {
    return values.begin()[random_.below(values.size())];
  }

 private:
  Random random_;
  std::size_t longest_ = random_.below(16) == 0 ? 130 : one_of({1, 3, 12, 40});
  int stride_ = one_of({1, 8, 60, 2000});
  std::vector<Frames> recordings_;

 public:
  Learned learned;
  AlignerSettings settings;
};

void show(const Learned& learned, Distances& distances, Alignment& alignment, FrameId frame,
          PlaceRun barred = {}) {
  distances.measure(frame == no_frame ? Pixels{} : learned.store[frame]);
  distances.bar(barred.first, barred.first + barred.length);
  alignment.advance(distances);
}

Alignment aligned(const Drawn& drawn, const Frames& cue, PlaceRun barred = {}) {
  Distances distances{drawn.learned.places, drawn.settings};
  Alignment alignment{drawn.learned.places, drawn.settings};
  for (const FrameId frame : cue) show(drawn.learned, distances, alignment, frame, barred);
  return alignment;
}

std::vector<Place> listed(std::span<const Place> places) { return {places.begin(), places.end()}; }

std::vector<PathCost> cheapest(std::vector<PathCost> totals, std::size_t count) {
  std::ranges::sort(totals);
  totals.resize(std::min(count, totals.size()));
  return totals;
}

void expect_like_alignment(Drawn& drawn) {
  const LearnedPlaces& places = drawn.learned.places;
  ASSERT_TRUE(CueMatcher::serves(places, drawn.settings));
  CueMatcher matcher{places, drawn.settings};
  for (int trial = 0; trial < 4; ++trial) {
    const Frames cue = drawn.cue();
    Alignment plain = aligned(drawn, cue);
    for (const std::size_t ranked :
         {std::size_t{0}, std::size_t{1}, std::size_t{2}, CueMatcher::all_labels}) {
      const CueMatch match = matcher.match(cue, ranked);
      ASSERT_EQ(match.best, plain.best());
      ASSERT_EQ(match.winner, plain.winner());
      ASSERT_EQ(match.voters, listed(plain.voters()));
      ASSERT_EQ(match.rival, ranked == 0 || match.winner == no_place ? places.ceiling : plain.rival());
      std::vector<PathCost> totals = plain.label_totals();
      const PathCost last = cheapest(totals, std::min(ranked, totals.size()) + 1).back();
      std::ranges::replace_if(totals, [&](PathCost total) { return total > last; }, places.ceiling);
      ASSERT_EQ(match.label_totals, totals);
    }
  }
}

TEST(AlignerPruning, MatchesAWholeCueAsAnAlignmentDoesWithEveryInstructionSet) {
  std::uint64_t seed = 0;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    int searched = 0;
    for (int trial = 0; trial < 200; ++trial) {
      SCOPED_TRACE(++seed);
      Drawn drawn{seed};
      drawn.learn_recordings();
      searched += RecordingSearch::suits(drawn.learned.places, drawn.settings) ? 1 : 0;
      ASSERT_NO_FATAL_FAILURE(expect_like_alignment(drawn));
    }
    EXPECT_GT(searched, 80);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(AlignerPruning, MatchesAmongCyclicRecordingsAndThoseWithFramesMissing) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Drawn drawn{seed};
    drawn.learn_recordings();
    drawn.learned.learn(drawn.cue(), 1, seed % 2 == 0);
    ASSERT_NO_FATAL_FAILURE(expect_like_alignment(drawn));
  }
}

TEST(AlignerPruning, LeavesARecordingOutAsBarringItsPlacesDoes) {
  int searched = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Drawn drawn{seed};
    drawn.learn_recordings();
    const LearnedPlaces& places = drawn.learned.places;
    if (!RecordingSearch::suits(places, drawn.settings)) continue;
    ++searched;
    RecordingSearch search{places, drawn.settings};
    for (std::size_t rivals = 1; rivals <= 2; ++rivals) {
      const PlaceRun run = places.map.run_of(static_cast<Place>(Random{seed, rivals}.below(places.size())));
      Frames cue;
      for (Place place = run.first + 1; run.holds(place); ++place)
        cue.push_back(places.frames[places.keys[place]]);
      std::vector<PathCost> plain = aligned(drawn, cue, run).label_totals();
      std::vector<PathCost> found = search.leave_out(run.first + 1, drawn.settings, rivals);
      const Slot own = places.replies[run.first].slot;
      ASSERT_EQ(std::exchange(found[own], places.ceiling), std::exchange(plain[own], places.ceiling));
      ASSERT_EQ(cheapest(found, rivals), cheapest(plain, rivals));
    }
  }
  EXPECT_GT(searched, 120);
}

TEST(AlignerPruning, FindsTheRivalThatAScanOfAllPlacesFinds) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Drawn drawn{seed};
    Learned& learned = drawn.learned;
    drawn.learn_recordings();
    // As in a series, each of these places has a reply of its own.
    for (const FrameId frame : drawn.recording()) learned.add_place(frame, frame);
    Alignment alignment = aligned(drawn, drawn.cue());
    if (alignment.leaders().empty()) continue;
    const AlignerAnswer reply = learned.places.replies[alignment.leaders().back()];
    PathCost rival = learned.places.ceiling;
    for (Place place = 0; place < learned.places.size(); ++place) {
      if (learned.places.replies[place] != reply) rival = std::min(rival, alignment.total(place));
    }
    ASSERT_EQ(alignment.rival(), rival);
  }
}

TEST(AlignerLongCue, HalvesTheCostsOnceAllHaveTheirTopBitSet) {
  for (const int cost_bits : {28, 27}) {
    Learned learned{16, Bits{8}, cost_bits};
    for (std::size_t label = 0; label < 16; ++label) learned.learn({learned.flat(label == 3 ? 5 : 0)}, label);
    ASSERT_TRUE(RecordingSearch::suits(learned.places, {}));
    CueMatcher matcher{learned.places, {}};
    // A white frame costs 16 x 250^2 at the nearest key, so 135 of them pass 2^27.
    EXPECT_EQ(matcher.match(Frames(134, learned.flat(255))).best, 134'000'000);
    const CueMatch match = matcher.match(Frames(137, learned.flat(255)));
    if (cost_bits == 27) {
      EXPECT_EQ(match.winner, no_place);
      continue;
    }
    EXPECT_EQ(match.halvings, std::vector<std::size_t>{135});
    EXPECT_EQ(match.best, 135'000'000 / 2 + 2'000'000);
    EXPECT_EQ(match.rival, 135 * 16 * 255 * 255 / 2 + 2 * 16 * 255 * 255);
    EXPECT_EQ(matcher.match(Frames(5000, learned.flat(255))).winner, 7U);
  }
}

TEST(AlignerGrowth, GivesWhatAFreshAlignmentGivesForTheNextCue) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Drawn drawn{seed};
    Learned& learned = drawn.learned;
    drawn.learn_recordings();
    Distances distances{learned.places, drawn.settings};
    Alignment alignment{learned.places, drawn.settings};
    for (const FrameId frame : drawn.cue()) {
      if (drawn.one_of({false, false, true})) learned.learn(drawn.recording(), 2, seed % 4 == 0);
      learned.add_place(frame, learned.flat(2));
      distances.grow();
      alignment.grow();
    }
    const Frames cue = drawn.cue();
    for (const FrameId frame : cue) show(learned, distances, alignment, frame);
    const Alignment fresh = aligned(drawn, cue);
    for (Place place = 0; place < learned.places.size(); ++place)
      ASSERT_EQ(alignment.total(place), fresh.total(place));
  }
}

TEST(AlignerGrowth, KeepsTheCueAndStartsANewPlaceAtTheCeiling) {
  Learned learned{1, Bits{8}, 16};
  const AlignerSettings settings{.warp = 50, .edge = 7};
  learned.learn({learned.flat(10), learned.flat(20)}, 0);
  Distances distances{learned.places, settings};
  Alignment alignment{learned.places, settings};
  show(learned, distances, alignment, learned.flat(11));
  show(learned, distances, alignment, learned.flat(22));
  EXPECT_EQ(alignment.best(), 1 + 4);

  learned.add_place(learned.flat(30), learned.flat(0));
  distances.grow();
  alignment.grow();
  EXPECT_EQ(alignment.total(3), learned.places.ceiling);
  EXPECT_EQ(alignment.best(), 1 + 4 + 7);
  show(learned, distances, alignment, learned.flat(33));
  EXPECT_EQ(alignment.best(), 1 + 4 + 9);
  EXPECT_EQ(alignment.winner(), 3U);
}

}  // namespace
}  // namespace tapline::testing
