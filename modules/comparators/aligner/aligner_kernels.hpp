#pragma once

#include <boost/align/aligned_allocator.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

/// The aligner's loops over all places. All are exact, so every instruction set gives the same result.
namespace tapline::kernels {

/// Arrays of places are padded to whole blocks.
constexpr std::size_t block_places = 16;
/// `renew_costs` gives the least total of each chunk, so that a search for the best places can skip most of
/// them.
constexpr std::size_t chunk_places = 256;

/// Two 16-bit features of a frame, the first in the low half.
using FeaturePair = std::int32_t;
constexpr FeaturePair pair_of(int first, int second) {
  return static_cast<FeaturePair>(static_cast<std::uint32_t>(second) << 16U |
                                  static_cast<std::uint16_t>(first));
}
/// Masks for the features of a pair that count.
constexpr FeaturePair first_half = 0xffff;
constexpr FeaturePair both_halves = -1;

struct DistanceRule {
  std::uint64_t power = 2;
  /// A sum is divided by 2^right, rounding up. Unless it is of squares, it is then multiplied by 2^left.
  int right = 0;
  int left = 0;
};

/// `stored` holds, for each block, each pair of features of its 16 frames in turn.
void measure_distances(std::span<std::int32_t> distances, const FeaturePair* stored,
                       std::span<const FeaturePair> query, FeaturePair mask, const DistanceRule& rule);
void gather_distances(std::span<std::int32_t> distances, const std::int32_t* table, const std::int32_t* rows);

/// A place's `shape` holds these flags, and above them the cost of the places that follow it.
constexpr std::int32_t keyless_place = 1;
constexpr std::int32_t unskippable_to = 2;  ///< The place two back is in another sequence.
constexpr std::int32_t first_place = 4;
constexpr int shape_flag_bits = 3;

struct CostRule {
  std::int32_t warp = 0;
  int forget = 0;
  std::int32_t ceiling = 0;
  std::int32_t keyless = 0;  ///< The cost of a place without a key.
  std::int32_t wrap = 0;     ///< The old cost that leads into a first place.
  bool moves = true;         ///< Otherwise each place follows its own old cost, as for a cue's first frame.
};

/// Two readable values must lie before `costs`.
void renew_costs(std::span<std::int32_t> costs, const std::int32_t* distances, const std::int32_t* shapes,
                 const CostRule& rule, std::int32_t* chunk_least);
/// Writes, in rising order, `first` plus the position of each total that is at most `bound`, and returns
/// their number. `places` needs room for them all.
std::size_t totals_within(std::span<const std::int32_t> costs, const std::int32_t* shapes, std::int32_t bound,
                          std::uint32_t first, std::uint32_t* places);

/// The number of costs in a vector, and so of recordings in a group.
std::size_t group_lanes();
/// One value for each recording of a group.
struct alignas(64) GroupValues : std::array<std::int32_t, block_places> {};
/// Whole vectors, one after another. Loads are fastest when they cross no cache line.
using Vectors = std::vector<std::int32_t, boost::alignment::aligned_allocator<std::int32_t, 64>>;

/// Recordings side by side, one in each vector lane.
struct RecordingGroup {
  GroupValues lengths{};
  std::size_t longest = 0;
  /// For each position, each pair of features in turn. A shorter recording repeats its last key.
  Vectors keys;
  /// For each pair, the least and the greatest features of any key.
  Vectors lows;
  Vectors highs;
};

/// A whole cue, and the costs by which it is aligned. Nothing is forgotten.
struct WholeCue {
  std::size_t pairs = 0;              ///< In each frame.
  std::vector<FeaturePair> features;  ///< Of each frame in turn.
  std::vector<FeaturePair> masks;     ///< For each frame, the halves of a pair that count.
  DistanceRule rule;
  std::int32_t warp = 0;
  std::int32_t edge = 0;
  std::int32_t ceiling = 0;
};

/// The totals of the paths that start at each recording's first key, and advance for as long as they can.
GroupValues straight_totals(const RecordingGroup& group, const WholeCue& cue);
/// The least totals of the paths that stay within `band` positions of an even pace. Each is exact if it is
/// within the recording's bound, and so are those of the `totals`, a vector for each position, that are. All
/// others may be too high. `floors` is room to work in, with a vector for each frame of the cue.
GroupValues align_group(const RecordingGroup& group, const WholeCue& cue, const GroupValues& bounds,
                        std::size_t band, Vectors& totals, Vectors& floors);

}  // namespace tapline::kernels
