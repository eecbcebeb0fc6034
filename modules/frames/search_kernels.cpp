#include "modules/frames/search_kernels.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "modules/frames/search_kernels.cpp"
#include <hwy/foreach_target.h>
// These must follow foreach_target.h.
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
constexpr std::size_t pixels_per_sum = 32'768;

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

/// Counts the bits of each byte, which is far cheaper than of each word without a popcount instruction.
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

/// A 16-bit factor for each byte of a word, in two words. How they are split depends on the instruction set.
template <typename Word>
struct Factors {
  Word first;
  Word second;
};

/// Adds up, in each lane, bytes times their factors.
struct ProductSum {
  Ints first;
  Ints second;

  HWY_INLINE explicit ProductSum(std::int32_t start = 0)
      : first(Set(as_ints, start)), second(Zero(as_ints)) {}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  // VNNI multiplies by signed bytes, so factor = first + 256 * second.
  static HWY_INLINE Factors<std::uint32_t> split(const std::int16_t* four) {
    Factors<std::uint32_t> split{};
    for (unsigned at = 0; at < 4; ++at) {
      split.first |= (four[at] & 0xffU) << (8 * at);
      split.second |= ((four[at] + 128U) >> 8U & 0xffU) << (8 * at);
    }
    return split;
  }
  static HWY_INLINE Factors<Words> split(Words bytes) {
    return {bytes, And(hn::ShiftRight<7>(bytes), Set(as_words, 0x01010101U))};
  }
  // Highway 1.0.3 requires VNNI for this target, but offers neither the operation nor the intrinsic.
  HWY_INLINE void add(Words bytes, Factors<Words> factors) {
    asm("vpdpbusd %2, %1, %0" : "+v"(first.raw) : "v"(bytes.raw), "v"(factors.first.raw));
    asm("vpdpbusd %2, %1, %0" : "+v"(second.raw) : "v"(bytes.raw), "v"(factors.second.raw));
  }
  HWY_INLINE Ints lanes() const { return Add(first, hn::ShiftLeft<8>(second)); }
#else
  // The first word has the factors of bytes 0 and 2, and the second those of bytes 1 and 3.
  static HWY_INLINE Factors<std::uint32_t> split(const std::int16_t* four) {
    return {(four[0] & 0xffffU) | (four[2] & 0xffffU) << 16U, (four[1] & 0xffffU) | (four[3] & 0xffffU)
                                                                                        << 16U};
  }
  static HWY_INLINE Factors<Words> split(Words bytes) { return {even_bytes(bytes), odd_bytes(bytes)}; }
  HWY_INLINE void add(Words bytes, Factors<Words> factors) {
    first = Add(first, Add(multiply_halves(even_bytes(bytes), factors.first),
                           multiply_halves(odd_bytes(bytes), factors.second)));
  }
  HWY_INLINE Ints lanes() const { return first; }
#endif

  HWY_INLINE std::uint64_t total() const { return GetLane(SumOfLanes(as_ints, lanes())); }
};

HWY_INLINE Ints sum_of_halves(Words halves) { return multiply_halves(halves, Set(as_words, 0x00010001U)); }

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

HWY_INLINE void multiply_one(const std::uint8_t* frame, const std::uint8_t* row, std::size_t at,
                             std::size_t end, std::uint64_t& product) {
  ProductSum sum;
  for (; at < end; at += 4 * Lanes(as_words))
    sum.add(load_bytes(row + at), ProductSum::split(load_until(frame, at, end)));
  product += sum.total();
}

/// Four rows share each load of the frame, while four `later` rows are fetched from memory.
HWY_INLINE void multiply_four(const std::uint8_t* frame, const std::uint8_t* const* rows,
                              const std::uint8_t* const* later, std::size_t at, std::size_t end,
                              std::uint64_t* products) {
  ProductSum sum0;
  ProductSum sum1;
  ProductSum sum2;
  ProductSum sum3;
  for (; at < end; at += 4 * Lanes(as_words)) {
    const Factors<Words> factors = ProductSum::split(load_until(frame, at, end));
    sum0.add(load_bytes(rows[0] + at), factors);
    sum1.add(load_bytes(rows[1] + at), factors);
    sum2.add(load_bytes(rows[2] + at), factors);
    sum3.add(load_bytes(rows[3] + at), factors);
    hwy::Prefetch(later[0] + at);
    hwy::Prefetch(later[1] + at);
    hwy::Prefetch(later[2] + at);
    hwy::Prefetch(later[3] + at);
  }
  // A row that does not start on a cache line reaches into one more.
  for (std::size_t row = 0; row < 4; ++row) hwy::Prefetch(later[row] + at - 1);
  products[0] += sum0.total();
  products[1] += sum1.total();
  products[2] += sum2.total();
  products[3] += sum3.total();
}

void multiply(const std::uint8_t* frame, std::span<const std::uint8_t* const> rows, std::size_t pixels,
              std::uint64_t* products) {
  std::fill_n(products, rows.size(), 0);
  for (std::size_t at = 0; at < pixels; at += pixels_per_sum) {
    const std::size_t end = std::min(at + pixels_per_sum, pixels);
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
HWY_INLINE std::uint64_t bits_of(Tag tag, hn::Mask<Tag> mask) {
  std::uint64_t bits = 0;
  StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

void pack_bits(const std::uint8_t* frame, std::size_t pixels, std::uint32_t* words) {
  const hn::CappedTag<std::uint8_t, 64> as_bytes;
  for (std::size_t first = 0; first < pixels; first += 64) {
    std::uint64_t bits = 0;
    for (std::size_t at = 0; at < 64; at += Lanes(as_bytes))
      bits |= bits_of(as_bytes, Ne(LoadU(as_bytes, frame + first + at), Zero(as_bytes))) << at;
    if (pixels - first < 64) bits &= (std::uint64_t{1} << (pixels - first)) - 1;
    std::memcpy(words + first / 32, &bits, sizeof bits);
  }
}

/// One word of each row of a block. A vector may be narrower than a block, so it starts at row `lane`.
using Line = PerRow<std::uint32_t>;
HWY_INLINE Words words_of(const Line& line, std::size_t lane) { return Load(as_words, &line[lane]); }
HWY_INLINE Floats floats_of(const Line& line, std::size_t lane) {
  return BitCast(as_floats, words_of(line, lane));
}

void multiply_block(const std::uint8_t* frame, const Blocks& rows, std::size_t block,
                    PerRow<double>& products) {
  products = {};
  const Line* lines = rows.block(block);
  for (std::size_t first = 0; first < rows.words_per_row(); first += pixels_per_sum / 4) {
    const std::size_t end = std::min(first + pixels_per_sum / 4, rows.words_per_row());
    PerRow<std::int32_t> sums{};
    for (std::size_t lane = 0; lane < block_rows; lane += Lanes(as_words)) {
      const auto add = [&](ProductSum& sum, std::size_t at) HWY_ATTR {
        std::uint32_t word = 0;
        std::memcpy(&word, frame + 4 * at, sizeof word);
        sum.add(words_of(lines[at], lane), ProductSum::split(Set(as_words, word)));
      };
      // With four sums, none waits for its last product.
      ProductSum sum0;
      ProductSum sum1;
      ProductSum sum2;
      ProductSum sum3;
      for (std::size_t at = first; at < end; at += 4) {
        add(sum0, at);
        add(sum1, at + 1);
        add(sum2, at + 2);
        add(sum3, at + 3);
      }
      Store(Add(Add(sum0.lanes(), sum1.lanes()), Add(sum2.lanes(), sum3.lanes())), as_ints, &sums[lane]);
    }
    for (std::size_t row = 0; row < block_rows; ++row) products[row] += sums[row];
  }
}

/// Keeps each lane's highest estimate, and the first row of the vector that it came in.
HWY_INLINE void keep_highest(Floats estimate, std::size_t row, Floats& highest, Ints& rows) {
  rows = IfThenElse(RebindMask(as_ints, Gt(estimate, highest)), Set(as_ints, static_cast<int>(row)), rows);
  highest = Max(estimate, highest);
}

HWY_INLINE std::size_t row_of_highest(Floats highest, Ints rows) {
  const auto top = RebindMask(as_ints, Eq(highest, MaxOfLanes(as_floats, highest)));
  return GetLane(MaxOfLanes(as_ints, IfThenElseZero(top, Add(rows, Iota(as_ints, 0)))));
}

/// Of the rows of two blocks, which share each load of the query.
HWY_INLINE void count_common_bits(std::span<const std::uint32_t> query, const Line* a, const Line* b,
                                  std::size_t lane, Ints& in_a, Ints& in_b) {
  in_a = in_b = Zero(as_ints);
  for (const std::uint32_t *word = query.data(), *end = word + query.size(); word < end;) {
    Words bytes_a = Zero(as_words);
    Words bytes_b = bytes_a;
    for (const std::uint32_t* stop = word + std::min<std::size_t>(end - word, words_per_count); word < stop;
         ++word) {
      const Words bits = Set(as_words, *word);
      bytes_a = Add(bytes_a, count_bits_in_bytes(And(words_of(*a++, lane), bits)));
      bytes_b = Add(bytes_b, count_bits_in_bytes(And(words_of(*b++, lane), bits)));
    }
    in_a = Add(in_a, sum_of_halves(Add(even_bytes(bytes_a), odd_bytes(bytes_a))));
    in_b = Add(in_b, sum_of_halves(Add(even_bytes(bytes_b), odd_bytes(bytes_b))));
  }
}

std::uint64_t common_bits(std::span<const std::uint32_t> query, const Blocks& rows, std::size_t row) {
  const Line* lines = rows.block(row / block_rows);
  std::uint64_t count = 0;
  for (const std::uint32_t word : query) count += hwy::PopCount(word & (*lines++)[row % block_rows]);
  return count;
}

/// For up to 64 words, whose sums fit in signed halves.
HWY_INLINE Ints sum_smaller_bytes(std::span<const std::uint32_t> query, const Line* lines, std::size_t lane) {
  Words sums = Zero(as_words);
  for (std::size_t at = 0; at < query.size(); ++at) {
    const Words bytes = smaller_bytes(words_of(lines[at], lane), Set(as_words, query[at]));
    sums = Add(sums, Add(even_bytes(bytes), odd_bytes(bytes)));
  }
  return sum_of_halves(sums);
}

std::size_t scan_packed(Scan scan, PackedQuery query, const Blocks& rows) {
  Floats highest = Set(as_floats, std::numeric_limits<float>::lowest());
  Ints leaders = Zero(as_ints);
  const auto write_bounds = [&](std::size_t block, std::size_t lane, Ints common) HWY_ATTR {
    const Line* terms = rows.block(block) + query.words.size();
    const Floats overlap = Mul(ConvertTo(as_floats, common), Set(as_floats, query.unit));
    const Floats offset = floats_of(terms[1], lane);
    Floats bound = NegMulAdd(Set(as_floats, query.weight), offset, Mul(overlap, floats_of(terms[0], lane)));
    const Floats shift = Mul(Set(as_floats, query.cutoff.slope), offset);
    const Floats cutoff = Max(Sub(Set(as_floats, query.cutoff.falling), shift),
                              Add(Set(as_floats, query.cutoff.rising), shift));
    bound = IfThenElse(Lt(bound, cutoff), Set(as_floats, no_chance), bound);
    Store(bound, as_floats, &scan.bounds[block][lane]);
    keep_highest(bound, block * block_rows + lane, highest, leaders);
  };
  // The two halves of the range are scanned side by side. An odd block in the middle belongs to both.
  const std::size_t half = (scan.end - scan.first) / 2;
  for (std::size_t a = scan.first, b = a + half; b < scan.end; ++a, ++b) {
    for (std::size_t lane = 0; lane < block_rows; lane += Lanes(as_words)) {
      Ints in_a = Zero(as_ints);
      Ints in_b = in_a;
      if (query.bits) {
        count_common_bits(query.words, rows.block(a), rows.block(b), lane, in_a, in_b);
      } else {
        in_a = sum_smaller_bytes(query.words, rows.block(a), lane);
        in_b = sum_smaller_bytes(query.words, rows.block(b), lane);
      }
      write_bounds(a, lane, in_a);
      write_bounds(b, lane, in_b);
    }
  }
  return row_of_highest(highest, leaders);
}

/// One part of a query's sketch, ready to be multiplied. Unless `Size` is 0, it is the number of words, which
/// lets the compiler keep the factors in registers.
template <std::size_t Size>
struct PartProduct {
  std::size_t size;
  std::int32_t start;
  float unit;
  float length;
  float rest;
  float weight;
  std::array<Factors<std::uint32_t>, Size == 0 ? 64 : Size> factors{};

  HWY_INLINE explicit PartProduct(const SketchQuery& query)
      : size(Size == 0 ? query.words : Size),
        start(query.start),
        unit(query.unit),
        length(query.length),
        rest(query.rest),
        weight(query.weight) {
    HWY_UNROLL(8)
    for (std::size_t at = 0; at < size; ++at) factors[at] = ProductSum::split(&query.factors[4 * at]);
  }

  /// Adds this part's terms to `bound`, and returns the estimate that rows are ranked by.
  HWY_INLINE Floats add_to(Floats& bound, const Line* lines, std::size_t lane) const {
    ProductSum sum(start);
    HWY_UNROLL(8)
    for (std::size_t at = 0; at < size; ++at)
      sum.add(words_of(lines[at], lane),
              {Set(as_words, factors[at].first), Set(as_words, factors[at].second)});
    Floats estimate = MulAdd(ConvertTo(as_floats, sum.lanes()), Set(as_floats, unit), bound);
    if (weight != 0) estimate = NegMulAdd(Set(as_floats, weight), floats_of(lines[size + 1], lane), estimate);
    const Words lengths = words_of(lines[size], lane);
    const Floats errors = BitCast(as_floats, hn::ShiftLeft<16>(lengths));
    const Floats rests = BitCast(as_floats, And(lengths, Set(as_words, 0xffff0000U)));
    const Floats slack = MulAdd(Set(as_floats, length), errors, Mul(Set(as_floats, rest), rests));
    bound = Add(estimate, slack);
    return MulAdd(Set(as_floats, 0.5F), slack, estimate);
  }
};

template <std::size_t Size>
std::size_t scan_part(Scan scan, const SketchQuery& query, const Blocks& rows) {
  const PartProduct<Size> part(query);
  Floats highest = Set(as_floats, std::numeric_limits<float>::lowest());
  Ints leaders = Zero(as_ints);
  const std::size_t stride = rows.words_per_row();
  const Line* lines = rows.block(scan.first);
  for (std::size_t block = scan.first; block < scan.end; ++block, lines += stride) {
    for (std::size_t lane = 0; lane < block_rows; lane += Lanes(as_words)) {
      Floats bound = Zero(as_floats);
      keep_highest(part.add_to(bound, lines, lane), block * block_rows + lane, highest, leaders);
      Store(bound, as_floats, &scan.bounds[block][lane]);
    }
  }
  return row_of_highest(highest, leaders);
}

std::size_t scan_sketches(const Scan& scan, const SketchQuery& query, const Blocks& rows) {
  return query.words == 4 ? scan_part<4>(scan, query, rows) : scan_part<0>(scan, query, rows);
}

/// Writes survivors without a branch, since whether a block passes is hard to predict.
struct SurvivorWriter {
  Survivors::Block* blocks;
  PerRow<float>* bounds;
  float least;
  std::size_t count = 0;
  std::size_t rows = 0;
  std::uint32_t lanes = 0;

  HWY_INLINE void add(Floats bound, std::size_t lane) {
    Store(bound, as_floats, &bounds[count][lane]);
    lanes |= static_cast<std::uint32_t>(bits_of(as_floats, Ge(bound, Set(as_floats, least)))) << lane;
  }

  HWY_INLINE void end_block(std::size_t index) {
    blocks[count] = {static_cast<std::uint32_t>(index), lanes};
    rows += hwy::PopCount(lanes);
    count += std::exchange(lanes, 0) != 0 ? 1 : 0;
  }
};

void pick(Scan scan, float least, Survivors& picked) {
  SurvivorWriter kept{picked.blocks.data(), picked.bounds.data(), least};
  for (std::size_t block = scan.first; block < scan.end; ++block) {
    for (std::size_t lane = 0; lane < block_rows; lane += Lanes(as_floats))
      kept.add(Load(as_floats, &scan.bounds[block][lane]), lane);
    kept.end_block(block);
  }
  picked.count = kept.count;
  picked.rows = kept.rows;
}

template <std::size_t Size>
std::size_t refine_by_part(const SketchQuery& query, const Blocks& rows, float least, Survivors& survivors) {
  const PartProduct<Size> part(query);
  Floats highest = Set(as_floats, std::numeric_limits<float>::lowest());
  Ints leaders = Zero(as_ints);
  SurvivorWriter kept{survivors.blocks.data(), survivors.bounds.data(), least};
  const std::size_t stride = rows.words_per_row();
  const Line* all = rows.block(0);
  for (std::size_t at = 0, count = survivors.count; at < count; ++at) {
    const std::size_t block = kept.blocks[at].index;
    const Line* lines = all + block * stride;
    const Line* later = all + kept.blocks[std::min(at + 6, count - 1)].index * stride;
    HWY_UNROLL(10)
    for (std::size_t word = 0; word < part.size + 2; ++word) hwy::Prefetch(later + word);
    for (std::size_t lane = 0; lane < block_rows; lane += Lanes(as_words)) {
      Floats bound = Load(as_floats, &kept.bounds[at][lane]);
      keep_highest(part.add_to(bound, lines, lane), block * block_rows + lane, highest, leaders);
      kept.add(bound, lane);
    }
    kept.end_block(block);
  }
  survivors.count = kept.count;
  survivors.rows = kept.rows;
  return row_of_highest(highest, leaders);
}

std::size_t refine(const SketchQuery& query, const Blocks& rows, float least, Survivors& survivors) {
  if (query.words == 4) return refine_by_part<4>(query, rows, least, survivors);
  if (query.words == 8) return refine_by_part<8>(query, rows, least, survivors);
  return refine_by_part<0>(query, rows, least, survivors);
}

}  // namespace
}  // namespace tapline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapline::kernels {

HWY_EXPORT(multiply);
HWY_EXPORT(sum_minima);
HWY_EXPORT(pack_bits);
HWY_EXPORT(multiply_block);
HWY_EXPORT(common_bits);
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

void multiply_block(const std::uint8_t* frame, const Blocks& rows, std::size_t block,
                    PerRow<double>& products) {
  HWY_DYNAMIC_DISPATCH(multiply_block)(frame, rows, block, products);
}

std::uint64_t common_bits(std::span<const std::uint32_t> query, const Blocks& rows, std::size_t row) {
  return HWY_DYNAMIC_DISPATCH(common_bits)(query, rows, row);
}

std::size_t scan_packed(const Scan& scan, const PackedQuery& query, const Blocks& rows) {
  return HWY_DYNAMIC_DISPATCH(scan_packed)(scan, query, rows);
}

std::size_t scan_sketches(const Scan& scan, const SketchQuery& query, const Blocks& rows) {
  return HWY_DYNAMIC_DISPATCH(scan_sketches)(scan, query, rows);
}

void pick(const Scan& scan, float least, Survivors& picked) {
  const std::size_t room = std::max(picked.blocks.size(), scan.end - scan.first);
  picked.blocks.resize(room);
  picked.bounds.resize(room);
  HWY_DYNAMIC_DISPATCH(pick)(scan, least, picked);
}

std::size_t refine(const SketchQuery& query, const Blocks& rows, float least, Survivors& survivors) {
  return HWY_DYNAMIC_DISPATCH(refine)(query, rows, least, survivors);
}

}  // namespace tapline::kernels
#endif
