#include "modules/sound/filter_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "modules/sound/filter_kernels.cpp"
#include <hwy/foreach_target.h>
// The order matters.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tapline::sound::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<std::int32_t, Resonators::count>;
using Values = hn::Vec<Tag>;

/// The headroom keeps every product within 32 bits.
HWY_INLINE Values times(Values coefficient, Values state) {
  return hn::ShiftRight<coefficient_fraction_bits>(Mul(coefficient, state));
}

Resonators::Values filter_hop(Resonators& filters, const Hop& hop) {
  constexpr Tag tag;
  constexpr std::size_t lanes = hn::MaxLanes(tag);
  constexpr std::size_t vectors = Resonators::count / lanes;
  // Each sample must wait for the one before, so all vectors take it together.
  std::array<Values, vectors> band;
  std::array<Values, vectors> low;
  std::array<Values, vectors> sum;
  for (std::size_t at = 0; at < vectors; ++at) {
    band[at] = LoadU(tag, &filters.band_pass[at * lanes]);
    low[at] = LoadU(tag, &filters.low_pass[at * lanes]);
    sum[at] = Zero(tag);
  }
  for (const std::int16_t sample : hop) {
    const Values input = Set(tag, sample * (1 << state_fraction_bits));
#pragma GCC unroll 4
    for (std::size_t at = 0; at < vectors; ++at) {
      const Values damping = LoadU(tag, &filters.damping[at * lanes]);
      const Values tuning = LoadU(tag, &filters.tuning[at * lanes]);
      band[at] = Add(Add(band[at], times(damping, Sub(input, band[at]))), times(Neg(tuning), low[at]));
      low[at] = Add(low[at], times(tuning, band[at]));
      sum[at] = Add(sum[at], Abs(band[at]));
    }
  }
  Resonators::Values sums;
  for (std::size_t at = 0; at < vectors; ++at) {
    StoreU(band[at], tag, &filters.band_pass[at * lanes]);
    StoreU(low[at], tag, &filters.low_pass[at * lanes]);
    StoreU(sum[at], tag, &sums[at * lanes]);
  }
  return sums;
}

}  // namespace
}  // namespace tapline::sound::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapline::sound {

HWY_EXPORT(filter_hop);

Resonators::Values filter_hop(Resonators& filters, const Hop& hop) {
  return HWY_DYNAMIC_DISPATCH(filter_hop)(filters, hop);
}

}  // namespace tapline::sound
#endif
