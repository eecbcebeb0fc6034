#include "modules/comparators/aligner/aligner_kernels.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "modules/comparators/aligner/aligner_kernels.cpp"
#include <hwy/foreach_target.h>
// Highway needs these includes in this order.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tapline::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::int32_t, block_places> as_costs;
using Costs = hn::Vec<decltype(as_costs)>;

/// The sum of this many pairs' squares fits 31 bits.
constexpr std::size_t pairs_per_sum = 64;

/// For each place, the sum of the two features' differences, or of their squares.
template <bool Squares>
HWY_INLINE Costs pair_distance(Costs stored, Costs query, Costs mask) {
#if HWY_TARGET == HWY_SCALAR
  const auto term = [&](int shift) {
    const auto half = [&](Costs pair) {
      return static_cast<std::int16_t>(GetLane(And(pair, mask)) >> shift);
    };
    const int difference = half(stored) - half(query);
    return Squares ? difference * difference : std::abs(difference);
  };
  return Set(as_costs, term(0) + term(16));
#else
  const hn::Repartition<std::int16_t, decltype(as_costs)> as_halves;
  const auto difference = Sub(BitCast(as_halves, stored), BitCast(as_halves, query));
  const auto factor = And(Squares ? difference : Set(as_halves, 1), BitCast(as_halves, mask));
  Costs second = Zero(as_costs);
  const Costs first = ReorderWidenMulAccumulate(as_costs, Squares ? difference : Abs(difference), factor,
                                                Zero(as_costs), second);
  return RearrangeToOddPlusEven(first, second);
#endif
}

/// `Pairs` is the length of the query, or 0 for any.
template <bool Squares, std::size_t Pairs>
void measure_blocks(std::span<std::int32_t> distances, const FeaturePair* stored,
                    std::span<const FeaturePair> query, DistanceRule rule) {
  const std::size_t pairs = Pairs == 0 ? query.size() : Pairs;
  const Costs mask = Set(as_costs, rule.both_halves ? -1 : 0xffff);
  const Costs fraction = Set(as_costs, (1 << rule.right) - 1);
  const Costs most = Set(as_costs, rule.power == 0 ? 1 : INT32_MAX);
  for (std::size_t at = 0; at < distances.size(); at += Lanes(as_costs)) {
    const FeaturePair* column = stored + (at - at % block_places) * pairs + at % block_places;
    Costs whole = Zero(as_costs);
    Costs rest = fraction;
    for (std::size_t first = 0; first < pairs; first += pairs_per_sum) {
      Costs sum = Zero(as_costs);
      for (std::size_t pair = first; pair < std::min(pairs, first + pairs_per_sum); ++pair) {
        sum = Add(sum, pair_distance<Squares>(LoadU(as_costs, column + pair * block_places),
                                              Set(as_costs, query[pair]), mask));
      }
      whole = Add(whole, Pairs == 1 ? sum : ShiftRightSame(sum, rule.right));
      rest = Add(rest, And(sum, fraction));
    }
    // One pair is too few pixels to be divided.
    if (Pairs != 1) whole = Add(whole, ShiftRightSame(rest, rule.right));
    StoreU(Squares ? whole : ShiftLeftSame(Min(whole, most), rule.left), as_costs, &distances[at]);
  }
}

void measure_distances(std::span<std::int32_t> distances, const FeaturePair* stored,
                       std::span<const FeaturePair> query, const DistanceRule& rule) {
  const auto squares = query.size() == 1 ? measure_blocks<true, 1> : measure_blocks<true, 0>;
  const auto differences = query.size() == 1 ? measure_blocks<false, 1> : measure_blocks<false, 0>;
  (rule.power == 2 ? squares : differences)(distances, stored, query, rule);
}

void gather_distances(std::span<std::int32_t> distances, const std::int32_t* table,
                      const std::int32_t* rows) {
  for (std::size_t at = 0; at < distances.size(); at += Lanes(as_costs))
    StoreU(GatherIndex(as_costs, table, LoadU(as_costs, rows + at)), as_costs, &distances[at]);
}

HWY_INLINE Costs total_of(Costs cost, Costs shape) {
  return Add(cost, hn::ShiftRight<shape_flag_bits>(shape));
}

/// It goes from high places to low, so that each new cost can overwrite the old one.
template <bool Moves, bool Forgets>
void renew_chunks(std::span<std::int32_t> costs, const std::int32_t* distances, const std::int32_t* shapes,
                  CostRule rule, std::int32_t* chunk_least) {
  const Costs ceiling = Set(as_costs, rule.ceiling);
  const Costs warp = Set(as_costs, rule.warp);
  const Costs wrap = Set(as_costs, rule.wrap);
  for (std::size_t at = costs.size(); at > 0;) {
    const std::size_t chunk = (at - 1) / chunk_places;
    Costs least = ceiling;
    while (at > chunk * chunk_places) {
      at -= Lanes(as_costs);
      std::int32_t* here = &costs[at];
      const Costs shape = LoadU(as_costs, shapes + at);
      const auto has = [&](std::int32_t flag) { return TestBit(shape, Set(as_costs, flag)); };
      Costs old = LoadU(as_costs, here);
      if (Moves) {
        const Costs warped = IfThenElse(has(unskippable_to), old, Min(old, LoadU(as_costs, here - 2)));
        old = Min(IfThenElse(has(first_place), wrap, LoadU(as_costs, here - 1)), Add(warped, warp));
      }
      if (Forgets) old = Sub(old, ShiftRightSame(old, rule.forget));
      const Costs cost =
          IfThenElse(has(keyless_place), ceiling, Min(Add(old, LoadU(as_costs, distances + at)), ceiling));
      StoreU(cost, as_costs, here);
      least = Min(least, total_of(cost, shape));
    }
    chunk_least[chunk] = GetLane(MinOfLanes(as_costs, least));
  }
}

void renew_costs(std::span<std::int32_t> costs, const std::int32_t* distances, const std::int32_t* shapes,
                 const CostRule& rule, std::int32_t* chunk_least) {
  const auto moving = rule.forget > 0 ? renew_chunks<true, true> : renew_chunks<true, false>;
  const auto still = rule.forget > 0 ? renew_chunks<false, true> : renew_chunks<false, false>;
  (rule.moves ? moving : still)(costs, distances, shapes, rule, chunk_least);
}

std::size_t totals_within(std::span<const std::int32_t> costs, const std::int32_t* shapes, std::int32_t bound,
                          std::uint32_t first, std::uint32_t* places) {
  const hn::RebindToUnsigned<decltype(as_costs)> as_places;
  std::size_t count = 0;
  for (std::size_t at = 0; at < costs.size(); at += Lanes(as_costs)) {
    const Costs totals = total_of(LoadU(as_costs, &costs[at]), LoadU(as_costs, shapes + at));
    const auto within = RebindMask(as_places, Lt(totals, Set(as_costs, bound + 1)));
    if (AllFalse(as_places, within)) continue;
    StoreU(Compress(Iota(as_places, first + static_cast<std::uint32_t>(at)), within), as_places,
           places + count);
    count += CountTrue(as_places, within);
  }
  return count;
}

}  // namespace
}  // namespace tapline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapline::kernels {

HWY_EXPORT(measure_distances);
HWY_EXPORT(gather_distances);
HWY_EXPORT(renew_costs);
HWY_EXPORT(totals_within);

void measure_distances(std::span<std::int32_t> distances, const FeaturePair* stored,
                       std::span<const FeaturePair> query, const DistanceRule& rule) {
  HWY_DYNAMIC_DISPATCH(measure_distances)(distances, stored, query, rule);
}

void gather_distances(std::span<std::int32_t> distances, const std::int32_t* table,
                      const std::int32_t* rows) {
  HWY_DYNAMIC_DISPATCH(gather_distances)(distances, table, rows);
}

void renew_costs(std::span<std::int32_t> costs, const std::int32_t* distances, const std::int32_t* shapes,
                 const CostRule& rule, std::int32_t* chunk_least) {
  HWY_DYNAMIC_DISPATCH(renew_costs)(costs, distances, shapes, rule, chunk_least);
}

std::size_t totals_within(std::span<const std::int32_t> costs, const std::int32_t* shapes, std::int32_t bound,
                          std::uint32_t first, std::uint32_t* places) {
  return HWY_DYNAMIC_DISPATCH(totals_within)(costs, shapes, bound, first, places);
}

}  // namespace tapline::kernels
#endif
