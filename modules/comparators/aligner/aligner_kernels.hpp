#pragma once

#include <cstdint>
#include <span>

/// The aligner's loops over all places. All are exact, so every instruction set gives the same result.
namespace tapline::kernels {

/// Arrays of places are padded to whole blocks.
constexpr std::size_t block_places = 16;
/// `renew_costs` gives the least total of each chunk, so that a search for the best places can skip most of
/// them.
constexpr std::size_t chunk_places = 256;

/// Two 16-bit features of a frame, the first in the low half.
using FeaturePair = std::int32_t;

struct DistanceRule {
  std::uint64_t power = 2;
  bool both_halves = true;  ///< Otherwise the second feature of each pair is left out.
  /// A sum is divided by 2^right, rounding up. Unless it is of squares, it is then multiplied by 2^left.
  int right = 0;
  int left = 0;
};

/// `stored` holds, for each block, each pair of features of its 16 frames in turn.
void measure_distances(std::span<std::int32_t> distances, const FeaturePair* stored,
                       std::span<const FeaturePair> query, const DistanceRule& rule);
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
  std::int32_t wrap = 0;  ///< The old cost that leads into a first place.
  bool moves = true;      ///< Otherwise each place follows its own old cost, as for a cue's first frame.
};

/// Two readable values must lie before `costs`.
void renew_costs(std::span<std::int32_t> costs, const std::int32_t* distances, const std::int32_t* shapes,
                 const CostRule& rule, std::int32_t* chunk_least);
/// Writes, in rising order, `first` plus the position of each total that is at most `bound`, and returns
/// their number. `places` needs room for them all.
std::size_t totals_within(std::span<const std::int32_t> costs, const std::int32_t* shapes, std::int32_t bound,
                          std::uint32_t first, std::uint32_t* places);

}  // namespace tapline::kernels
