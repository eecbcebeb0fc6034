// The benchmark's baseline: an exact search that scores every stored row by Pearson's R, tuned for the CPU
// that compiles it. bench/searches.py builds it with -O3 -march=native as a shared library.
//
// Rows are stored in blocks, with one 32-bit lane of a vector for each row. A scan therefore reads memory in
// order, needs no sums across lanes, and keeps several blocks' sums in registers.

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <vector>

#if defined(__AVX512VNNI__) && defined(__AVX512VPOPCNTDQ__)
#include <immintrin.h>
#define PLAIN_SCAN_AVX512
#endif

namespace {

constexpr std::size_t lanes = 16;
/// So many blocks are scanned together, to share each load of the query and hide each sum's latency.
constexpr std::size_t blocks_per_group = 8;
constexpr std::size_t group_rows = lanes * blocks_per_group;
/// In a batch, so many queries share each load of a row. Their sums take 24 of the 32 vector registers.
constexpr std::size_t queries_per_tile = 3;

using Ints = std::int32_t __attribute__((vector_size(4 * lanes)));
using Floats = float __attribute__((vector_size(4 * lanes)));

/// One word of each row of a group.
using Group = std::array<Ints, blocks_per_group>;

/// Filled with zeros. Huge pages spare the scan its TLB misses.
Group* on_huge_pages(std::size_t count) {
  constexpr std::size_t page = 2U << 20U;
  const std::size_t bytes = (count * sizeof(Group) / page + 1) * page;
  void* memory = std::aligned_alloc(page, bytes);
  if (!memory) throw std::bad_alloc();
  madvise(memory, bytes, MADV_HUGEPAGE);
  return static_cast<Group*>(std::memset(memory, 0, bytes));
}

/// Adds to each lane the bits that it shares with the query's word or, for bytes, its four pixels times the
/// query's, which are signed.
template <bool Bits>
void add_overlap(Ints& sum, const Ints& words, std::int32_t query) {
#ifdef PLAIN_SCAN_AVX512
  // NOLINTBEGIN(portability-simd-intrinsics): the loop below serves other CPUs.
  if constexpr (Bits) {
    sum += std::bit_cast<Ints>(_mm512_popcnt_epi32(std::bit_cast<__m512i>(words & query)));
  } else {
    sum = std::bit_cast<Ints>(_mm512_dpbusd_epi32(std::bit_cast<__m512i>(sum), std::bit_cast<__m512i>(words),
                                                  _mm512_set1_epi32(query)));
  }
  // NOLINTEND(portability-simd-intrinsics)
#else
  if constexpr (Bits) {
    for (std::size_t lane = 0; lane < lanes; ++lane)
      sum[lane] += std::popcount(static_cast<std::uint32_t>(words[lane] & query));
  } else {
    for (int shift = 0; shift < 32; shift += 8)
      sum += (words >> shift & 0xff) * static_cast<std::int8_t>(query >> shift);
  }
#endif
}

/// A frame as 32-bit words, with the state of its search if it is a query.
struct Frame {
  Floats highest = Floats{} - HUGE_VALF;
  Ints best_blocks{};
  std::vector<std::int32_t> words;
  double sum = 0;
  double squares = 0;

  std::int32_t winner() const {
    std::size_t best = 0;
    for (std::size_t lane = 1; lane < lanes; ++lane) best = highest[lane] > highest[best] ? lane : best;
    return static_cast<std::int32_t>(best_blocks[best] * lanes + best);
  }
};

class Scan {
 public:
  /// With `bits`, frames come packed, 8 pixels per byte.
  Scan(const std::uint8_t* frames, std::size_t count, std::size_t pixels, bool bits)
      : pixels_(static_cast<double>(pixels)),
        bytes_(bits ? (pixels + 7) / 8 : pixels),
        words_((bytes_ + 3) / 4),
        groups_((count + group_rows - 1) / group_rows),
        bits_(bits),
        table_(on_huge_pages(groups_ * (words_ + 2)), std::free) {
    for (std::size_t row = 0; row < count; ++row) {
      const Frame frame = load(frames + row * bytes_);
      const double spread = frame.squares - frame.sum * frame.sum / pixels_;
      const double scale = spread > 0.25 ? 1 / std::sqrt(spread) : 0;
      const auto set = [&](std::size_t word, std::int32_t value) {
        group(row / group_rows)[word][row % group_rows / lanes][row % lanes] = value;
      };
      for (std::size_t word = 0; word < words_; ++word) set(word, frame.words[word]);
      set(words_, std::bit_cast<std::int32_t>(static_cast<float>(scale)));
      set(words_ + 1, std::bit_cast<std::int32_t>(static_cast<float>(frame.sum / pixels_ * scale)));
    }
  }

  /// Takes `batch` queries at a time, and reads the table once for each batch.
  void search(const std::uint8_t* frames, std::span<std::int32_t> winners, std::size_t batch) const {
    std::vector<Frame> queries;
    for (std::size_t first = 0; first < winners.size(); first += batch) {
      queries.clear();
      for (std::size_t at = first; at < std::min(first + batch, winners.size()); ++at)
        queries.push_back(load_query(frames + at * bytes_));
      bits_ ? scan<true>(queries) : scan<false>(queries);
      std::ranges::transform(queries, &winners[first], &Frame::winner);
    }
  }

 private:
  /// A group's words are followed by its rows' scales and offsets.
  Group* group(std::size_t number) const { return table_.get() + number * (words_ + 2); }

  Frame load(const std::uint8_t* bytes) const {
    Frame frame{.words = std::vector<std::int32_t>(words_)};
    std::memcpy(frame.words.data(), bytes, bytes_);
    int sum = 0;
    int squares = 0;
    if (bits_) {
      for (const std::int32_t word : frame.words) sum += std::popcount(static_cast<std::uint32_t>(word));
    } else {
      for (const std::uint8_t pixel : std::span(bytes, bytes_)) {
        sum += pixel;
        squares += pixel * pixel;
      }
    }
    frame.sum = sum;
    frame.squares = bits_ ? sum : squares;
    return frame;
  }

  /// Subtracting 128 from a query's pixels makes them signed bytes, and leaves R as it is.
  Frame load_query(const std::uint8_t* bytes) const {
    Frame query = load(bytes);
    if (bits_) return query;
    for (std::int32_t& word : query.words) word ^= static_cast<std::int32_t>(0x80808080U);
    query.sum -= 128 * pixels_;
    return query;
  }

  template <bool Bits>
  void scan(std::span<Frame> queries) const {
    for (std::size_t number = 0; number < groups_; ++number) {
      std::size_t at = 0;
      for (; at + queries_per_tile <= queries.size(); at += queries_per_tile)
        score<Bits, queries_per_tile>(number, &queries[at]);
      for (; at < queries.size(); ++at) score<Bits, 1>(number, &queries[at]);
    }
  }

  /// For one query, R is proportional to scale * overlap - offset * (the sum of the query's pixels).
  template <bool Bits, std::size_t Count>
  void score(std::size_t number, Frame* queries) const {
    const Group* rows = group(number);
    std::array<std::array<Ints, blocks_per_group>, Count> overlaps{};
    // Unrolling keeps the overlaps in registers.
    for (std::size_t word = 0; word < words_; ++word) {
#pragma GCC unroll 8
      for (std::size_t block = 0; block < blocks_per_group; ++block) {
#pragma GCC unroll 3
        for (std::size_t at = 0; at < Count; ++at)
          add_overlap<Bits>(overlaps[at][block], rows[word][block], queries[at].words[word]);
      }
    }
#pragma GCC unroll 3
    for (std::size_t at = 0; at < Count; ++at) {
      Frame& query = queries[at];
#pragma GCC unroll 8
      for (std::size_t block = 0; block < blocks_per_group; ++block) {
        const Floats scores = __builtin_convertvector(overlaps[at][block], Floats) *
                                  std::bit_cast<Floats>(rows[words_][block]) -
                              std::bit_cast<Floats>(rows[words_ + 1][block]) * static_cast<float>(query.sum);
        const Ints better = scores > query.highest;
        query.best_blocks = better ? Ints{} + static_cast<std::int32_t>(number * blocks_per_group + block)
                                   : query.best_blocks;
        query.highest = better ? scores : query.highest;
      }
    }
  }

  double pixels_;
  std::size_t bytes_;
  std::size_t words_;
  std::size_t groups_;
  bool bits_;
  std::unique_ptr<Group, void (*)(void*)> table_;
};

}  // namespace

extern "C" {

/// Frames may have up to 32,768 pixels.
void* make_scan(const std::uint8_t* frames, std::size_t count, std::size_t pixels, bool bits) {
  return new Scan(frames, count, pixels, bits);
}

void find_winners(const void* scan, const std::uint8_t* queries, std::size_t count, std::size_t batch,
                  std::int32_t* winners) {
  static_cast<const Scan*>(scan)->search(queries, {winners, count}, batch);
}

void free_scan(void* scan) { delete static_cast<Scan*>(scan); }
}
