#include "modules/comparators/aligner/aligner_kernels.hpp"

#include <algorithm>

#include "modules/core/heartbeat.hpp"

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

/// For each place, the sum of the squares of the two features' differences, or of the differences times
/// `weights`. A weight of 0 leaves a feature out; for squares, the others must be -1.
template <bool Squares>
HWY_INLINE Costs pair_distance(Costs stored, Costs query, Costs weights) {
#if HWY_TARGET == HWY_SCALAR
  const auto term = [&](int shift) {
    const auto half = [&](Costs pair) { return static_cast<std::int16_t>(GetLane(pair) >> shift); };
    const int difference = half(stored) - half(query);
    return Squares ? difference * (difference & half(weights)) : std::abs(difference) * half(weights);
  };
  return Set(as_costs, term(0) + term(16));
#else
  const hn::Repartition<std::int16_t, decltype(as_costs)> as_halves;
  const auto difference = Sub(BitCast(as_halves, stored), BitCast(as_halves, query));
  const auto factor = Squares ? And(difference, BitCast(as_halves, weights)) : BitCast(as_halves, weights);
  Costs second = Zero(as_costs);
  const Costs first = ReorderWidenMulAccumulate(as_costs, Squares ? difference : Abs(difference), factor,
                                                Zero(as_costs), second);
  return RearrangeToOddPlusEven(first, second);
#endif
}

/// Brings each feature of a pair into its range.
HWY_INLINE Costs clamp_pair(Costs pair, Costs low, Costs high) {
#if HWY_TARGET == HWY_SCALAR
  const auto clamped = [&](int shift) {
    const auto half = [&](Costs of) { return static_cast<std::int16_t>(GetLane(of) >> shift); };
    return static_cast<std::uint16_t>(std::clamp(half(pair), half(low), half(high))) << shift;
  };
  return Set(as_costs, clamped(0) | clamped(16));
#else
  const hn::Repartition<std::int16_t, decltype(as_costs)> as_halves;
  return BitCast(as_costs,
                 Min(Max(BitCast(as_halves, pair), BitCast(as_halves, low)), BitCast(as_halves, high)));
#endif
}

/// Works out distances by a rule. With `OnePair`, a frame is one pair and the power is not 0.
template <bool Squares, bool OnePair>
struct Measure {
  std::size_t pairs;
  DistanceRule rule;

  /// The distances of `Frames` successive frames from the keys whose pairs `key` gives.
  template <std::size_t Frames, typename Key>
  HWY_INLINE std::array<Costs, Frames> of(const FeaturePair* frames, FeaturePair mask, const Key& key) const {
    constexpr FeaturePair ones = 0x10001;
    const Costs weights = Set(as_costs, Squares ? mask : mask & ones << (OnePair ? rule.left : 0));
    std::array<Costs, Frames> wholes;
    if constexpr (OnePair) {
      HWY_UNROLL(4)
      for (std::size_t frame = 0; frame < Frames; ++frame)
        wholes[frame] = pair_distance<Squares>(key(0), Set(as_costs, frames[frame]), weights);
      return wholes;
    }
    const Costs fraction = Set(as_costs, (1 << rule.right) - 1);
    std::array<Costs, Frames> sums;
    wholes.fill(Zero(as_costs));
    sums.fill(fraction);
    for (std::size_t first = 0; first < pairs; first += pairs_per_sum) {
      for (std::size_t pair = first; pair < std::min(pairs, first + pairs_per_sum); ++pair) {
        const Costs stored = key(pair);
        HWY_UNROLL(4)
        for (std::size_t frame = 0; frame < Frames; ++frame) {
          const Costs query = Set(as_costs, frames[frame * pairs + pair]);
          sums[frame] = Add(sums[frame], pair_distance<Squares>(stored, query, weights));
        }
      }
      HWY_UNROLL(4)
      for (std::size_t frame = 0; frame < Frames; ++frame) {
        wholes[frame] = Add(wholes[frame], ShiftRightSame(sums[frame], rule.right));
        sums[frame] = And(sums[frame], fraction);
      }
    }
    if constexpr (!Squares) {
      const Costs most = Set(as_costs, rule.power == 0 ? 1 : INT32_MAX);
      HWY_UNROLL(4)
      for (Costs& whole : wholes) whole = ShiftLeftSame(Min(whole, most), rule.left);
    }
    return wholes;
  }
};

/// Calls `use` with the fastest `Measure` for these frames.
template <typename Use>
HWY_INLINE void with_measure(std::size_t pairs, const DistanceRule& rule, const Use& use) {
  if (pairs == 1 && rule.power == 2) {
    use(Measure<true, true>{pairs, rule});
  } else if (pairs == 1 && rule.power == 1) {
    use(Measure<false, true>{pairs, rule});
  } else if (rule.power == 2) {
    use(Measure<true, false>{pairs, rule});
  } else {
    use(Measure<false, false>{pairs, rule});
  }
}

template <typename AnyMeasure>
void measure_blocks(std::span<std::int32_t> distances, const FeaturePair* stored,
                    const FeaturePair* HWY_RESTRICT query, FeaturePair mask, AnyMeasure measure) {
  for (std::size_t at = 0; at < distances.size(); at += Lanes(as_costs)) {
    const FeaturePair* column = stored + (at - at % block_places) * measure.pairs + at % block_places;
    const auto key = [&](std::size_t pair) HWY_ATTR { return LoadU(as_costs, column + pair * block_places); };
    StoreU(measure.template of<1>(query, mask, key)[0], as_costs, &distances[at]);
  }
}

void measure_distances(std::span<std::int32_t> distances, const FeaturePair* stored,
                       std::span<const FeaturePair> query, FeaturePair mask, const DistanceRule& rule) {
  with_measure(query.size(), rule, [&](auto measure) HWY_ATTR {
    measure_blocks(distances, stored, query.data(), mask, measure);
  });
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
  const Costs keyless = Set(as_costs, rule.keyless);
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
          IfThenElse(has(keyless_place), keyless, Min(Add(old, LoadU(as_costs, distances + at)), ceiling));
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

std::size_t group_lanes() { return Lanes(as_costs); }

template <typename AnyMeasure>
class GroupAligner {
 public:
  GroupAligner(const RecordingGroup& group, const WholeCue& cue, AnyMeasure measure)
      : group_(group), cue_(cue), measure_(measure), frames_(cue.masks.size()) {}

  void straight_totals(GroupValues& totals) const {
    Costs cost = Zero(as_costs);
    for (std::size_t frame = 0; frame < frames_; ++frame) {
      const std::size_t first = std::min(frame, group_.longest - 1) * measure_.pairs;
      const auto key = [&](std::size_t pair) HWY_ATTR { return load(group_.keys.data(), first + pair); };
      cost = capped(Add(cost, distance(frame, key)));
    }
    const Costs spare = Sub(lengths(), all(frames_));
    store(capped(Add(cost, Add(times(spare, cue_.edge), times(Neg(spare), cue_.warp)))), totals.data());
  }

  void align(const GroupValues& bounds, std::size_t band, std::int32_t* costs, std::int32_t* floors,
             GroupValues& least) {
    const Costs bound = load(bounds.data());
    store(all(cue_.ceiling), least.data());
    if (AllTrue(as_costs, Gt(find_floors(floors), bound))) return;
    // The first frame may meet any key. It advances to there from the cost of the keys before it.
    for (std::int32_t before = 0; end_ < std::min(group_.longest, band + 1); ++end_) {
      if (AllTrue(as_costs, Gt(all(before), bound))) break;
      before = std::min(before + cue_.edge, cue_.ceiling);
      store(all(before), costs, end_);
    }
    renew<1, true>(costs, 0, Zero(as_costs), cue_.ceiling);
    for (std::size_t frame = 1; frame < frames_;) {
      heartbeat();
      if (band < group_.longest) {
        const std::size_t even_pace = frame * group_.longest / frames_;
        first_ = std::max(first_, even_pace - std::min(even_pace, band));
        end_ = std::min(end_, even_pace + band);
      }
      narrow(costs, Sub(bound, load(floors, frame)), frames_ - frame);
      if (first_ >= end_) return;
      frame += advance(costs, frame);
    }
    store(finish(costs), least.data());
  }

 private:
  /// Their costs stay in registers. Four of the largest distances fit in 31 bits, with a ceiling and a warp.
  static constexpr std::size_t frames_at_once = 4;

  static HWY_INLINE Costs load(const std::int32_t* vectors, std::size_t at = 0) {
    return Load(as_costs, vectors + at * Lanes(as_costs));
  }
  static HWY_INLINE void store(Costs costs, std::int32_t* vectors, std::size_t at = 0) {
    Store(costs, as_costs, vectors + at * Lanes(as_costs));
  }
  template <typename Whole>
  static HWY_INLINE Costs all(Whole value) {
    return Set(as_costs, static_cast<std::int32_t>(value));
  }
  HWY_INLINE Costs lengths() const { return load(group_.lengths.data()); }
  HWY_INLINE Costs capped(Costs costs) const { return Min(costs, all(cue_.ceiling)); }
  /// Nothing for a negative count. A product that would overflow is cut, but is still above the ceiling.
  HWY_INLINE Costs times(Costs count, std::int32_t price) const {
    return Mul(Min(Max(count, Zero(as_costs)), all(cue_.ceiling / std::max(price, 1) + 1)), all(price));
  }
  template <typename Key>
  HWY_INLINE Costs distance(std::size_t frame, const Key& key) const {
    return measure_.template of<1>(&cue_.features[frame * measure_.pairs], cue_.masks[frame], key)[0];
  }

  /// A frame's *floor* is the least that it and all later frames can cost: their distance from the range of
  /// the recording's keys. Returns the first.
  HWY_INLINE Costs find_floors(std::int32_t* floors) const {
    Costs floor = Zero(as_costs);
    for (std::size_t frame = frames_; frame-- > 0;) {
      const auto nearest = [&](std::size_t pair) HWY_ATTR {
        return clamp_pair(all(cue_.features[frame * measure_.pairs + pair]), load(group_.lows.data(), pair),
                          load(group_.highs.data(), pair));
      };
      floor = capped(Add(floor, distance(frame, nearest)));
      store(floor, floors, frame);
    }
    return floor;
  }

  /// Drops the positions at either end from which no recording can finish within its `budget`.
  HWY_INLINE void narrow(const std::int32_t* costs, Costs budget, std::size_t frames_left) {
    const Costs left = all(frames_left);
    const auto is_lost = [&](std::size_t at) HWY_ATTR {
      // With too few keys left a path must stay. With too many it must skip some, or leave them over.
      const Costs keys_left = Sub(lengths(), all(at + 1));
      const Costs spare = Sub(keys_left, left);
      const Costs detour =
          Max(Max(Mul(spare, all(-low_warp_)), Mul(spare, all(std::min(low_warp_, low_edge_)))),
              Mul(Sub(spare, left), all(low_edge_)));
      return AllTrue(as_costs, Or(Gt(Add(load(costs, at), detour), budget), Lt(keys_left, Zero(as_costs))));
    };
    while (first_ < end_ && is_lost(first_)) ++first_;
    while (first_ < end_ && is_lost(end_ - 1)) --end_;
  }

  /// Takes in one frame or several, and returns their number.
  HWY_INLINE std::size_t advance(std::int32_t* costs, std::size_t frame) {
    const Costs ceiling = all(cue_.ceiling);
    const bool several = frame + frames_at_once <= frames_ &&
                         std::ranges::all_of(std::span{cue_.masks}.subspan(frame, frames_at_once),
                                             [](FeaturePair mask) { return mask == both_halves; });
    const std::size_t count = several ? frames_at_once : 1;
    for (const std::size_t reach = std::min(end_ + 2 * count, group_.longest); end_ < reach; ++end_)
      store(ceiling, costs, end_);
    if (!several) {
      renew<1, true>(costs, frame, ceiling, cue_.warp);
    } else if (cue_.warp > 0) {
      renew<frames_at_once, true>(costs, frame, ceiling, cue_.warp);
    } else {
      renew<frames_at_once, false>(costs, frame, ceiling, 0);
    }
    return count;
  }

  /// Moves the costs on by `Frames` frames. `entry` is the old cost of the position before the first.
  template <std::size_t Frames, bool PaysWarp>
  HWY_INLINE void renew(std::int32_t* HWY_RESTRICT costs, std::size_t frame, Costs entry,
                        std::int32_t warp) const {
    // Local copies, since the compiler must assume that storing a vector changes any member.
    const AnyMeasure measure = measure_;
    const std::size_t end = end_;
    const Costs ceiling = all(cue_.ceiling);
    const FeaturePair* HWY_RESTRICT frames = &cue_.features[frame * measure.pairs];
    const FeaturePair mask = Frames == 1 ? cue_.masks[frame] : both_halves;
    const FeaturePair* keys = group_.keys.data();
    std::array<Costs, Frames> one_back;
    one_back.fill(ceiling);
    std::array<Costs, Frames> two_back = one_back;
    one_back[0] = entry;
    HWY_UNROLL(3)
    for (std::size_t at = first_; at < end; ++at) {
      const std::array<Costs, Frames> distances = measure.template of<Frames>(
          frames, mask, [&](std::size_t pair) HWY_ATTR { return load(keys, at * measure.pairs + pair); });
      Costs cost = load(costs, at);
      HWY_UNROLL(4)
      for (std::size_t step = 0; step < Frames; ++step) {
        const Costs warped = Min(cost, two_back[step]);
        const Costs way_in = Min(one_back[step], PaysWarp ? Add(warped, all(warp)) : warped);
        two_back[step] = one_back[step];
        one_back[step] = cost;
        cost = Add(way_in, distances[step]);
      }
      store(Min(cost, ceiling), costs, at);
    }
  }

  /// Turns the costs into totals, and returns the least.
  HWY_INLINE Costs finish(std::int32_t* costs) const {
    const Costs ceiling = all(cue_.ceiling);
    Costs least = ceiling;
    for (std::size_t at = 0; at < group_.longest; ++at) {
      const Costs keys_left = Sub(lengths(), all(at + 1));
      Costs total = ceiling;
      if (at >= first_ && at < end_) total = capped(Add(load(costs, at), times(keys_left, cue_.edge)));
      total = IfThenElse(Lt(keys_left, Zero(as_costs)), ceiling, total);
      store(total, costs, at);
      least = Min(least, total);
    }
    return least;
  }

  const RecordingGroup& group_;
  const WholeCue& cue_;
  AnyMeasure measure_;
  std::size_t frames_;
  /// A lower bound may use lower prices, and these cannot overflow.
  std::int32_t most_price_ = (1 << 30) / static_cast<std::int32_t>(2 * frames_ + group_.longest);
  std::int32_t low_warp_ = std::min(cue_.warp, most_price_);
  std::int32_t low_edge_ = std::min(cue_.edge, most_price_);
  /// Only paths through these positions can still end within a bound.
  std::size_t first_ = 0;
  std::size_t end_ = 0;
};

void straight_totals(const RecordingGroup& group, const WholeCue& cue, GroupValues& totals) {
  with_measure(cue.pairs, cue.rule, [&](auto measure) HWY_ATTR {
    GroupAligner<decltype(measure)>{group, cue, measure}.straight_totals(totals);
  });
}

void align_group(const RecordingGroup& group, const WholeCue& cue, const GroupValues& bounds,
                 std::size_t band, std::int32_t* totals, std::int32_t* floors, GroupValues& least) {
  with_measure(cue.pairs, cue.rule, [&](auto measure) HWY_ATTR {
    GroupAligner<decltype(measure)>{group, cue, measure}.align(bounds, band, totals, floors, least);
  });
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
HWY_EXPORT(group_lanes);
HWY_EXPORT(straight_totals);
HWY_EXPORT(align_group);

void measure_distances(std::span<std::int32_t> distances, const FeaturePair* stored,
                       std::span<const FeaturePair> query, FeaturePair mask, const DistanceRule& rule) {
  HWY_DYNAMIC_DISPATCH(measure_distances)(distances, stored, query, mask, rule);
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

std::size_t group_lanes() { return HWY_DYNAMIC_DISPATCH(group_lanes)(); }

GroupValues straight_totals(const RecordingGroup& group, const WholeCue& cue) {
  GroupValues totals{};
  HWY_DYNAMIC_DISPATCH(straight_totals)(group, cue, totals);
  return totals;
}

GroupValues align_group(const RecordingGroup& group, const WholeCue& cue, const GroupValues& bounds,
                        std::size_t band, Vectors& totals, Vectors& floors) {
  GroupValues least{};
  HWY_DYNAMIC_DISPATCH(align_group)(group, cue, bounds, band, totals.data(), floors.data(), least);
  return least;
}

}  // namespace tapline::kernels
#endif
