#include "modules/frames/search_kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "modules/frames/search_kernels.cpp"
#include <hwy/foreach_target.h>
// The order matters.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tapline::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::uint32_t, block_rows> as_words;
constexpr hn::RebindToSigned<decltype(as_words)> as_ints;
constexpr hn::Rebind<float, decltype(as_words)> as_floats;
using Words = hn::Vec<decltype(as_words)>;
using Ints = hn::Vec<decltype(as_ints)>;
using Floats = hn::Vec<decltype(as_floats)>;

/// The products of this many pixels fit in 31 bits.
constexpr std::size_t stretch = 32'768;

HWY_INLINE Words even_bytes(Words bytes) { return And(bytes, Set(as_words, 0x00ff00ffU)); }

// Highway's one-lane target cannot view a word as bytes or halves.
#if HWY_TARGET == HWY_SCALAR
HWY_INLINE Words load_bytes(const std::uint8_t* bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return Set(as_words, word);
}

HWY_INLINE Words odd_bytes(Words bytes) { return even_bytes(hn::ShiftRight<8>(bytes)); }

HWY_INLINE Ints multiply_halves(Words a, Words b) {
  const auto half = [](Words word, unsigned shift) {
    return static_cast<std::int16_t>(GetLane(word) >> shift);
  };
  return Set(as_ints, half(a, 0) * half(b, 0) + half(a, 16) * half(b, 16));
}

HWY_INLINE Words count_bits_in_bytes(Words bits) { return PopulationCount(bits); }
constexpr std::size_t words_per_count = 7;

HWY_INLINE Words smaller_bytes(Words a, Words b) {
  std::uint32_t smaller = 0;
  for (std::uint32_t byte = 0xff; byte != 0; byte <<= 8U)
    smaller |= std::min(GetLane(a) & byte, GetLane(b) & byte);
  return Set(as_words, smaller);
}
#else
HWY_INLINE Words load_bytes(const std::uint8_t* bytes) {
  return BitCast(as_words, LoadU(hn::Repartition<std::uint8_t, decltype(as_words)>(), bytes));
}

HWY_INLINE Words odd_bytes(Words bytes) {
  const hn::Repartition<std::uint16_t, decltype(as_words)> as_halves;
  return BitCast(as_words, hn::ShiftRight<8>(BitCast(as_halves, bytes)));
}

HWY_INLINE Ints multiply_halves(Words a, Words b) {
  const hn::Repartition<std::int16_t, decltype(as_words)> as_halves;
  Ints second = Zero(as_ints);
  const Ints first =
      ReorderWidenMulAccumulate(as_ints, BitCast(as_halves, a), BitCast(as_halves, b), Zero(as_ints), second);
  return RearrangeToOddPlusEven(first, second);
}

/// The bytes of each lane add up to its count. Without a popcount instruction, bytes are far cheaper than
/// words.
HWY_INLINE Words count_bits_in_bytes(Words bits) {
  const hn::Repartition<std::uint8_t, decltype(as_words)> as_bytes;
  return BitCast(as_words, PopulationCount(BitCast(as_bytes, bits)));
}
/// The counts of this many words fit in a byte.
constexpr std::size_t words_per_count = 31;

HWY_INLINE Words smaller_bytes(Words a, Words b) {
  const hn::Repartition<std::uint8_t, decltype(as_words)> as_bytes;
  return BitCast(as_words, Min(BitCast(as_bytes, a), BitCast(as_bytes, b)));
}
#endif

/// Adds to each lane its four bytes times their 16-bit factors.
HWY_INLINE Ints add_products(Ints sum, Words bytes, Words even, Words odd) {
  return Add(sum, Add(multiply_halves(even_bytes(bytes), even), multiply_halves(odd_bytes(bytes), odd)));
}

/// A vector of the frame, with zeros from `end` on.
HWY_INLINE Words load_until(const std::uint8_t* frame, std::size_t at, std::size_t end) {
  static constexpr auto masks = [] {
    std::array<std::uint8_t, 2 * overrun> bytes{};
    std::fill_n(bytes.begin(), overrun, 0xff);
    return bytes;
  }();
  const Words bytes = load_bytes(frame + at);
  if (HWY_LIKELY(end - at >= 4 * Lanes(as_words))) return bytes;
  return And(bytes, load_bytes(&masks[overrun - (end - at)]));
}

HWY_INLINE std::uint64_t total(Ints sum) { return GetLane(SumOfLanes(as_ints, sum)); }

HWY_INLINE void multiply_one(const std::uint8_t* frame, const std::uint8_t* row, std::size_t at,
                             std::size_t end, std::uint64_t& product) {
  Ints sum = Zero(as_ints);
  for (; at < end; at += 4 * Lanes(as_words)) {
    const Words bytes = load_until(frame, at, end);
    sum = add_products(sum, load_bytes(row + at), even_bytes(bytes), odd_bytes(bytes));
  }
  product += total(sum);
}

/// Four rows share each load of the frame, while four `later` rows are fetched from memory.
HWY_INLINE void multiply_four(const std::uint8_t* frame, const std::uint8_t* const* rows,
                              const std::uint8_t* const* later, std::size_t at, std::size_t end,
                              std::uint64_t* products) {
  Ints sum0 = Zero(as_ints);
  Ints sum1 = sum0;
  Ints sum2 = sum0;
  Ints sum3 = sum0;
  for (; at < end; at += 4 * Lanes(as_words)) {
    const Words bytes = load_until(frame, at, end);
    const Words even = even_bytes(bytes);
    const Words odd = odd_bytes(bytes);
    sum0 = add_products(sum0, load_bytes(rows[0] + at), even, odd);
    sum1 = add_products(sum1, load_bytes(rows[1] + at), even, odd);
    sum2 = add_products(sum2, load_bytes(rows[2] + at), even, odd);
    sum3 = add_products(sum3, load_bytes(rows[3] + at), even, odd);
    hwy::Prefetch(later[0] + at);
    hwy::Prefetch(later[1] + at);
    hwy::Prefetch(later[2] + at);
    hwy::Prefetch(later[3] + at);
  }
  products[0] += total(sum0);
  products[1] += total(sum1);
  products[2] += total(sum2);
  products[3] += total(sum3);
}

void multiply(const std::uint8_t* frame, std::span<const std::uint8_t* const> rows, std::size_t pixels,
              std::uint64_t* products) {
  std::fill_n(products, rows.size(), 0);
  for (std::size_t at = 0; at < pixels; at += stretch) {
    const std::size_t end = std::min(at + stretch, pixels);
    std::size_t row = 0;
    for (; row + 4 <= rows.size(); row += 4)
      multiply_four(frame, &rows[row], &rows[std::min(row + 8, rows.size() - 4)], at, end, products + row);
    for (; row < rows.size(); ++row) multiply_one(frame, rows[row], at, end, products[row]);
  }
}

void sum_minima(const std::uint8_t* frame, std::span<const std::uint8_t* const> rows, std::size_t pixels,
                std::uint64_t* sums) {
  const hn::CappedTag<std::uint8_t, overrun> as_bytes;
  const hn::CappedTag<std::uint64_t, overrun / 8> as_sums;
  const std::size_t whole = pixels - pixels % Lanes(as_bytes);
  const auto tail = IfThenElseZero(FirstN(as_bytes, pixels - whole), LoadU(as_bytes, frame + whole));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::uint8_t* later = rows[std::min(row + 4, rows.size() - 1)];
    auto sum = SumsOf8(Min(tail, LoadU(as_bytes, rows[row] + whole)));
    for (std::size_t at = 0; at < whole; at += Lanes(as_bytes)) {
      sum = Add(sum, SumsOf8(Min(LoadU(as_bytes, frame + at), LoadU(as_bytes, rows[row] + at))));
      hwy::Prefetch(later + at);
    }
    sums[row] = GetLane(SumOfLanes(as_sums, sum));
  }
}

template <typename Tag>
HWY_INLINE std::uint32_t bits_of(Tag tag, hn::Mask<Tag> mask) {
  std::uint64_t bits = 0;
  StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return static_cast<std::uint32_t>(bits);
}

void pack_bits(const std::uint8_t* frame, std::size_t pixels, std::uint32_t* words) {
  const hn::CappedTag<std::uint8_t, 32> as_bytes;
  std::fill_n(words, (pixels + 31) / 32, 0);
  for (std::size_t at = 0; at < pixels; at += Lanes(as_bytes)) {
    const auto inside = FirstN(as_bytes, std::min(pixels - at, Lanes(as_bytes)));
    const auto ink = And(Ne(LoadU(as_bytes, frame + at), Zero(as_bytes)), inside);
    words[at / 32] |= bits_of(as_bytes, ink) << at % 32;
  }
}

/// Keeps each lane's highest estimate, and the row that began its vector.
HWY_INLINE void keep_highest(Floats estimate, std::size_t row, Floats& highest, Ints& rows) {
  rows = IfThenElse(RebindMask(as_ints, Gt(estimate, highest)), Set(as_ints, static_cast<int>(row)), rows);
  highest = Max(estimate, highest);
}

HWY_INLINE std::size_t row_of_highest(Floats highest, Ints rows) {
  const auto top = RebindMask(as_ints, Eq(highest, MaxOfLanes(as_floats, highest)));
  return GetLane(MaxOfLanes(as_ints, IfThenElseZero(top, Add(rows, Iota(as_ints, 0)))));
}

HWY_INLINE Ints count_common_bits(std::span<const std::uint32_t> query, const std::uint32_t* words) {
  const Words ones = Set(as_words, 0x00010001U);
  Ints common = Zero(as_ints);
  for (std::size_t at = 0; at < query.size();) {
    Words counts = Zero(as_words);
    for (const std::size_t end = std::min(at + words_per_count, query.size()); at < end;
         ++at, words += block_rows)
      counts = Add(counts, count_bits_in_bytes(And(LoadU(as_words, words), Set(as_words, query[at]))));
    common = add_products(common, counts, ones, ones);
  }
  return common;
}

/// For up to 64 words, whose sums fit in signed halves.
HWY_INLINE Ints sum_smaller_bytes(std::span<const std::uint32_t> query, const std::uint32_t* words) {
  Words sums = Zero(as_words);
  for (std::size_t at = 0; at < query.size(); ++at, words += block_rows) {
    const Words bytes = smaller_bytes(LoadU(as_words, words), Set(as_words, query[at]));
    sums = Add(sums, Add(even_bytes(bytes), odd_bytes(bytes)));
  }
  return multiply_halves(sums, Set(as_words, 0x00010001U));
}

std::size_t scan_packed(Scan scan, PackedQuery query, const std::uint32_t* rows) {
  Floats highest = Set(as_floats, std::numeric_limits<float>::lowest());
  Ints leaders = Zero(as_ints);
  for (std::size_t row = scan.first; row < scan.end; row += Lanes(as_words)) {
    const std::uint32_t* words = rows + word_at(row, 0, query.words.size());
    const Ints common =
        query.bits ? count_common_bits(query.words, words) : sum_smaller_bytes(query.words, words);
    const Floats overlap = Mul(ConvertTo(as_floats, common), Set(as_floats, query.unit));
    const Floats offset = LoadU(as_floats, scan.offsets + row);
    Floats bound =
        NegMulAdd(Set(as_floats, scan.weight), offset, Mul(overlap, LoadU(as_floats, scan.scales + row)));
    const Floats shift = Mul(Set(as_floats, query.cutoff.slope), offset);
    const Floats cutoff = Max(Sub(Set(as_floats, query.cutoff.falling), shift),
                              Add(Set(as_floats, query.cutoff.rising), shift));
    bound = IfThenElse(Lt(bound, cutoff), Set(as_floats, no_chance), bound);
    StoreU(bound, as_floats, scan.bounds + row);
    keep_highest(bound, row, highest, leaders);
  }
  return row_of_highest(highest, leaders);
}

std::size_t scan_sketches(Scan scan, const SketchQuery& query, SketchRows rows) {
  Floats highest = Set(as_floats, std::numeric_limits<float>::lowest());
  Ints leaders = Zero(as_ints);
  for (std::size_t row = scan.first; row < scan.end; row += Lanes(as_words)) {
    const std::uint32_t* words = rows.words + word_at(row, 0, query.words);
    Ints sum = Set(as_ints, query.start);
    for (std::size_t at = 0; at < query.words; ++at, words += block_rows)
      sum = add_products(sum, LoadU(as_words, words), Set(as_words, query.even[at]),
                         Set(as_words, query.odd[at]));
    Floats estimate = Mul(ConvertTo(as_floats, sum), Set(as_floats, query.unit));
    if (scan.weight != 0)
      estimate = NegMulAdd(Set(as_floats, scan.weight), LoadU(as_floats, scan.offsets + row), estimate);
    const Floats slack = MulAdd(Set(as_floats, query.length), LoadU(as_floats, rows.errors + row),
                                Mul(Set(as_floats, query.rest), LoadU(as_floats, rows.rests + row)));
    StoreU(Add(estimate, slack), as_floats, scan.bounds + row);
    keep_highest(MulAdd(Set(as_floats, 0.5F), slack, estimate), row, highest, leaders);
  }
  return row_of_highest(highest, leaders);
}

void pick(Scan scan, float least, Candidates& picked) {
  Candidates kept{picked.rows, picked.bounds};
  // The end of the loop over set bits is hard to predict, so it takes many rows at once.
  for (std::size_t first = scan.first; first < scan.end; first += 64) {
    std::uint64_t passed = 0;
    for (std::size_t at = 0; at < std::min<std::size_t>(64, scan.end - first); at += Lanes(as_floats))
      passed |= std::uint64_t{bits_of(as_floats,
                                      Ge(LoadU(as_floats, scan.bounds + first + at), Set(as_floats, least)))}
                << at;
    for (; passed != 0; passed &= passed - 1, ++kept.count) {
      const std::size_t row = first + std::countr_zero(passed);
      kept.rows[kept.count] = static_cast<std::uint32_t>(row);
      kept.bounds[kept.count] = scan.bounds[row];
    }
  }
  picked = kept;
}

void refine(const SketchQuery& query, const Detail* details, float least, Candidates& candidates) {
  Candidates kept{candidates.rows, candidates.bounds};
  const std::size_t count = candidates.count;
  for (std::size_t at = 0; at < count; ++at) {
    hwy::Prefetch(&details[kept.rows[std::min(at + 24, count - 1)]]);
    const std::uint32_t row = kept.rows[at];
    const Detail& detail = details[row];
    // The bytes of the three floats meet factors of 0.
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(&detail);
    Ints sum = Zero(as_ints);
    for (std::size_t word = 0; word < sizeof(Detail) / 4; word += Lanes(as_words))
      sum = add_products(sum, load_bytes(bytes + 4 * word), LoadU(as_words, &query.even[word]),
                         LoadU(as_words, &query.odd[word]));
    const float estimate = query.unit * static_cast<float>(query.start + GetLane(SumOfLanes(as_ints, sum)));
    const float slack = query.length * detail.error + query.rest * detail.rest;
    const float bound = kept.bounds[at] + (estimate + slack - query.rest_before * detail.rest_before);
    kept.rows[kept.count] = row;
    kept.bounds[kept.count] = bound;
    kept.count += bound >= least ? 1 : 0;
  }
  candidates = kept;
}

}  // namespace
}  // namespace tapline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapline::kernels {

HWY_EXPORT(multiply);
HWY_EXPORT(sum_minima);
HWY_EXPORT(pack_bits);
HWY_EXPORT(scan_packed);
HWY_EXPORT(scan_sketches);
HWY_EXPORT(pick);
HWY_EXPORT(refine);

void multiply(const std::uint8_t* frame, std::span<const std::uint8_t* const> rows, std::size_t pixels,
              std::uint64_t* products) {
  HWY_DYNAMIC_DISPATCH(multiply)(frame, rows, pixels, products);
}

void sum_minima(const std::uint8_t* frame, std::span<const std::uint8_t* const> rows, std::size_t pixels,
                std::uint64_t* sums) {
  HWY_DYNAMIC_DISPATCH(sum_minima)(frame, rows, pixels, sums);
}

void pack_bits(const std::uint8_t* frame, std::size_t pixels, std::uint32_t* words) {
  HWY_DYNAMIC_DISPATCH(pack_bits)(frame, pixels, words);
}

std::size_t scan_packed(const Scan& scan, const PackedQuery& query, const std::uint32_t* rows) {
  return HWY_DYNAMIC_DISPATCH(scan_packed)(scan, query, rows);
}

std::size_t scan_sketches(const Scan& scan, const SketchQuery& query, const SketchRows& rows) {
  return HWY_DYNAMIC_DISPATCH(scan_sketches)(scan, query, rows);
}

void pick(const Scan& scan, float least, Candidates& picked) {
  HWY_DYNAMIC_DISPATCH(pick)(scan, least, picked);
}

void refine(const SketchQuery& query, const Detail* details, float least, Candidates& candidates) {
  HWY_DYNAMIC_DISPATCH(refine)(query, details, least, candidates);
}

}  // namespace tapline::kernels
#endif
