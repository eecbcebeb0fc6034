#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "modules/comparators/aligner/aligner_kernels.hpp"
#include "modules/comparators/aligner/settings.hpp"
#include "modules/comparators/places/place_map.hpp"
#include "modules/core/units.hpp"
#include "modules/frames/frame_index.hpp"

namespace tapline {

constexpr Slot no_slot = 0xffffffffU;

/// What a place answers. A US that is the CS of its step is one of the aligner's `frames`, and any other is
/// one of its `labels`.
struct AlignerAnswer {
  enum class Source : std::uint8_t { none, end, frames, labels };

  Source source = Source::none;
  Slot slot = 0;

  /// Small and distinct, for a table or a file.
  std::uint64_t number() const { return std::uint64_t{slot} << 2U | static_cast<std::uint64_t>(source); }
  static AlignerAnswer of(std::uint64_t number) {
    return {static_cast<Source>(number & 3U), static_cast<Slot>(number >> 2U)};
  }
  bool operator==(const AlignerAnswer&) const = default;
};

/// What an aligner has learned, and the widths of its arithmetic.
struct LearnedPlaces {
  const FrameStore& store;
  const FrameIndex& frames;
  const FrameIndex& labels;
  const PlaceMap& map;
  Bits bits;  ///< Of a stored pixel.
  PathCost ceiling;
  std::vector<Slot> keys{};  ///< For each place, the frame that came before it, or `no_slot`.
  std::vector<AlignerAnswer> replies{};
  const FrameStore* label_store = nullptr;  ///< Holds the frames of the `labels`.

  std::size_t size() const { return keys.size(); }
  Pixels key(Place place) const { return store[frames[keys[place]]]; }
  /// The reply must be one of the `frames` or `labels`.
  Pixels pixels_of(AlignerAnswer reply) const {
    return reply.source == AlignerAnswer::Source::frames ? store[frames[reply.slot]]
                                                         : (*label_store)[labels[reply.slot]];
  }
  /// Whether the place's key directly follows that of the place before.
  bool continues(Place place) const { return place != map.run_of(place).first && keys[place - 1] != no_slot; }
  /// Whether each sequence has one label throughout.
  bool are_labelled() const;
};

using PlaceArray = kernels::Vectors;

/// How a sum over a frame's pixels is scaled to a distance. The Verilog has the same shifts.
kernels::DistanceRule distance_rule(std::uint64_t power, std::size_t pixels);

/// A frame's mean is its sum times `factor`, over 2^`shift`.
struct MeanRule {
  explicit MeanRule(std::size_t pixels);
  std::uint64_t of(std::uint64_t sum) const { return sum * factor >> shift; }

  std::uint64_t shift;
  std::uint64_t factor;
};

/// Turns each frame of a sequence into the numbers that are compared.
class Features {
 public:
  Features(const AlignerSettings& settings, std::size_t pixels, Bits bits);

  /// The next frame has none before it.
  void restart() { held_ = 0; }
  /// An empty frame is a gap, after which it restarts.
  void add(Pixels frame);

  std::span<const kernels::FeaturePair> pairs() const { return pairs_; }
  /// The halves of each pair that count in a cue. It may begin anywhere, so its first slopes are not known.
  kernels::FeaturePair known_halves() const;
  /// The frames since `restart`. A slope is 0 until there are more than `slope_steps`.
  std::size_t held() const { return held_; }
  /// The distance of the last frame from the one before it, without slopes.
  std::uint64_t motion() const;
  std::uint64_t distance_to(std::span<const kernels::FeaturePair> other) const;

 private:
  const std::vector<std::int16_t>& back(std::size_t steps) const {
    return history_[(held_ - 1 - steps) % history_.size()];
  }
  std::uint64_t scaled(std::uint64_t sum) const;
  std::uint64_t term(int difference) const;

  AlignerSettings settings_;
  kernels::DistanceRule rule_;
  MeanRule mean_;
  std::array<std::uint8_t, 256> levels_{};
  std::array<std::vector<std::int16_t>, slope_steps + 1> history_;
  std::vector<kernels::FeaturePair> pairs_;
  std::size_t held_ = 0;
};

/// The distances between successive learned frames, from a sample of them.
struct TypicalStep {
  TypicalStep(const LearnedPlaces& places, const AlignerSettings& settings);

  std::uint64_t mean = 1;  ///< At least 1.
  std::uint64_t median = 0;
};

/// The distance of each frame of a cue from every place's key.
class Distances {
 public:
  Distances(const LearnedPlaces& places, const AlignerSettings& settings);

  /// Takes in the places and frames that have been added since. The cue goes on.
  void grow();
  void restart() { cue_.restart(); }
  /// An empty frame is a gap, which is at no distance from anything.
  void measure(Pixels frame);
  /// Makes these places unreachable until the next frame.
  void bar(Place first, Place end);

  const PlaceArray& values() const { return values_; }
  /// A cue's *motion* is the sum of the distances between its successive frames. This is the last frame's
  /// part. The second frame counts twice, since the first has none before it.
  std::uint64_t motion() const;

 private:
  void add_row(std::size_t row);

  const LearnedPlaces& places_;
  AlignerSettings settings_;
  Features cue_;
  Features key_;
  std::size_t known_places_ = 0;
  std::size_t known_frames_ = 0;
  PlaceArray stored_;
  /// Where many places share few frames, the host measures each frame once, into `table_`.
  bool by_frame_;
  PlaceArray rows_;
  PlaceArray table_;
  PlaceArray values_;
};

constexpr PathCost at_most(std::uint64_t cost, PathCost ceiling) {
  return static_cast<PathCost>(std::min<std::uint64_t>(cost, ceiling));
}

/// Once every cost has reached this, they are halved, so that a long cue does not saturate them. Only the
/// widest costs can reach it.
constexpr PathCost halving_cost = PathCost{1} << (most_cost_bits - 1);
constexpr PathCost halved(PathCost cost, PathCost ceiling) { return cost == ceiling ? cost : cost / 2; }

/// The highest total with which a place votes.
constexpr PathCost voting_bound(PathCost best, PathCost slack) { return best + best * slack / 4; }

/// Counts the votes of places for their replies.
class ReplyVote {
 public:
  /// The voters are in rising order, and vote newest first. Returns the one whose vote first gave a reply the
  /// highest count, or `no_place` if there are none.
  Place winner(const LearnedPlaces& places, std::span<const Place> voters);

 private:
  std::vector<std::uint32_t> votes_;  ///< By `AlignerAnswer::number`.
  std::vector<std::uint64_t> voted_;  ///< The numbers that have votes.
};

/// The cost of the cheapest path by which a cue reaches each place. A *total* adds the `edge` costs of the
/// places that follow in the same sequence.
class Alignment {
 public:
  /// With a `free_start`, a place without a key costs nothing, so a path can begin there in any step.
  Alignment(const LearnedPlaces& places, const AlignerSettings& settings, bool free_start = false);

  /// Takes in the places that have been added since. The cue goes on, and they start at the ceiling.
  void grow();
  /// A new cue follows.
  void restart() { fresh_ = true; }
  /// Returns whether it first halved the old costs.
  bool advance(const Distances& distances);

  PathCost best() const { return best_; }
  PathCost total(Place place) const;
  /// The places whose total is `best`, in rising order. None if that is the ceiling.
  std::span<const Place> leaders();
  /// The places within `slack` of the best, in rising order. Like `leaders` and `nearest`, the list lasts
  /// until the next question.
  std::span<const Place> voters();
  Place winner() { return vote_.winner(places_, voters()); }
  /// The least total of a place whose reply is not that of the newest leader. It needs a leader.
  PathCost rival();
  /// For each slot of the `labels`, the least total of a place that replies with it.
  std::vector<PathCost> label_totals() const;
  /// The cheapest `count` places that reply with one of the `frames`, or fewer. The newer wins a tie, and
  /// one that fits exactly stands for them all. For changes, the place before must reply with a frame too.
  std::span<const Place> nearest(std::size_t count);

 private:
  std::size_t find_in_chunk(std::size_t chunk, PathCost bound, Place* places);
  std::span<Place> find_within(PathCost bound);
  std::span<std::int32_t> costs() { return std::span{costs_}.subspan(kernels::block_places); }

  const LearnedPlaces& places_;
  kernels::CostRule rule_;
  PathCost slack_;
  std::uint64_t edge_;
  bool needs_changes_;
  std::size_t known_places_ = 0;
  PlaceArray costs_;  ///< After one block of padding.
  PlaceArray starts_;
  PlaceArray shapes_;
  std::vector<PathCost> chunk_least_;
  std::vector<Place> last_places_;  ///< Of each sequence.
  bool wraps_ = false;              ///< Some sequence is cyclic.
  std::vector<Place> found_;
  std::vector<std::uint64_t> cheapest_;  ///< Room for `nearest` to work in.
  ReplyVote vote_;
  PathCost best_ = 0;
  bool fresh_ = true;
};

/// What is left of an old cost after one step.
constexpr std::uint64_t kept(std::uint64_t cost, std::uint64_t forget) {
  return forget == 0 ? cost : cost - (cost >> forget);
}

/// The mean of the frames that these places reply with, rounded to `bits` per pixel.
void mean_reply(const LearnedPlaces& places, std::span<const Place> nearest, std::vector<std::uint8_t>& mean);
/// `last` plus the mean change from these places' keys to their replies, clipped to the range of a pixel.
/// Without a `last`, it is the mean of the replies.
void add_mean_change(const LearnedPlaces& places, std::span<const Place> nearest, Pixels last,
                     Bits pixel_bits, std::vector<std::uint8_t>& forecast);

}  // namespace tapline
