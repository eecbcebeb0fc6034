#include "modules/tally/stream_kernels.hpp"

#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "modules/tally/stream_kernels.cpp"
#include <hwy/foreach_target.h>
// The order matters.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tapline::tally::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, group_rows>;
using Words = hn::Rebind<std::int32_t, Floats>;
using Bytes = hn::Rebind<std::int8_t, Floats>;

void add_votes(std::span<const RowSet> rows, std::size_t frames, const std::int16_t* table,
               std::size_t columns, std::int32_t* HWY_RESTRICT totals) {
  const hn::CappedTag<std::int32_t, column_multiple> wide;
  const hn::Rebind<std::int16_t, decltype(wide)> narrow;
  for (std::size_t first = 0; first < rows.size(); first += frames, table += sums_per_group * columns) {
    std::int32_t* total = totals;
    for (const std::size_t set : rows.subspan(first, frames)) {
      for (std::size_t column = 0; column < columns; column += Lanes(wide), total += Lanes(wide)) {
        auto sum = Zero(narrow);
#pragma GCC unroll 4
        for (std::size_t lookup = 0; lookup < group_rows / rows_per_lookup; ++lookup) {
          const std::size_t voters = (set >> (lookup * rows_per_lookup)) % sums_per_lookup;
          sum = Add(sum, LoadU(narrow, table + (lookup * sums_per_lookup + voters) * columns + column));
        }
        StoreU(Add(LoadU(wide, total), PromoteTo(wide, sum)), wide, total);
      }
    }
  }
}

void part_features(const RowSet* rows, std::span<const std::size_t> bounds, const RowScales& scales,
                   std::int8_t* features) {
  static constexpr std::array<std::int32_t, group_rows> row_bits{
      0x1, 0x2, 0x4, 0x8, 0x10, 0x20, 0x40, 0x80, 0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
  const Floats floats;
  const Words words;
  for (std::size_t part = 0; part + 1 < bounds.size(); ++part, features += group_rows) {
    const std::span<const RowSet> sets{rows + bounds[part + 1], rows + bounds[part]};
    if (sets.empty()) continue;
    const auto share = Set(floats, 1 / static_cast<float>(sets.size()));
    for (std::size_t row = 0; row < group_rows; row += Lanes(floats)) {
      const auto bits = LoadU(words, &row_bits[row]);
      auto counts = Zero(words);
      for (const RowSet set : sets) counts = Sub(counts, VecFromMask(words, TestBit(Set(words, set), bits)));
      const auto excess = Sub(Mul(ConvertTo(floats, counts), share), LoadU(floats, &scales.means[row]));
      const auto feature = Round(Mul(excess, LoadU(floats, &scales.factors[row])));
      StoreU(DemoteTo(Bytes(), ConvertTo(words, feature)), Bytes(), features + row);
    }
  }
}

HWY_INLINE hn::Vec<Floats> load_features(const std::int8_t* features) {
  return ConvertTo(Floats(), PromoteTo(Words(), LoadU(Bytes(), features)));
}

float weighted_features(std::span<const std::int8_t> features, const float* weights) {
  constexpr std::size_t chains = feature_multiple / group_rows;
  const Floats floats;
  std::array<float, group_rows> totals{};
  for (std::size_t lane = 0; lane < group_rows; lane += Lanes(floats)) {
    std::array<hn::Vec<Floats>, chains> sums;
    sums.fill(Zero(floats));
    for (std::size_t first = lane; first < features.size(); first += feature_multiple) {
#pragma GCC unroll 4
      for (std::size_t chain = 0; chain < chains; ++chain) {
        const std::size_t at = first + chain * group_rows;
        sums[chain] = Add(sums[chain], Mul(load_features(&features[at]), LoadU(floats, weights + at)));
      }
    }
    StoreU(Add(Add(sums[0], sums[1]), Add(sums[2], sums[3])), floats, &totals[lane]);
  }
  return std::accumulate(totals.begin(), totals.end(), 0.F);
}

void add_features(std::span<const std::int8_t> features, float factor, float* weights) {
  const Floats floats;
  for (std::size_t at = 0; at < features.size(); at += Lanes(floats)) {
    const auto change = Mul(load_features(&features[at]), Set(floats, factor));
    StoreU(Add(LoadU(floats, weights + at), change), floats, weights + at);
  }
}

}  // namespace
}  // namespace tapline::tally::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapline::tally {

HWY_EXPORT(add_votes);
HWY_EXPORT(part_features);
HWY_EXPORT(weighted_features);
HWY_EXPORT(add_features);

void add_votes(std::span<const RowSet> rows, std::size_t frames, const std::int16_t* table,
               std::size_t columns, std::int32_t* totals) {
  HWY_DYNAMIC_DISPATCH(add_votes)(rows, frames, table, columns, totals);
}

void part_features(const RowSet* rows, std::span<const std::size_t> bounds, const RowScales& scales,
                   std::int8_t* features) {
  HWY_DYNAMIC_DISPATCH(part_features)(rows, bounds, scales, features);
}

float weighted_features(std::span<const std::int8_t> features, const float* weights) {
  return HWY_DYNAMIC_DISPATCH(weighted_features)(features, weights);
}

void add_features(std::span<const std::int8_t> features, float factor, float* weights) {
  HWY_DYNAMIC_DISPATCH(add_features)(features, factor, weights);
}

}  // namespace tapline::tally
#endif
