#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

/// The vector code of the search. Highway picks the instruction set when the program runs.
namespace tapline::kernels {

/// Kernels read whole vectors, so this many bytes must be readable past the end of a frame.
constexpr std::size_t overrun = 64;

/// Scans take rows in blocks, with one lane for each row. Word w of row r is at `word_at(r, w, words)`, and
/// every array is padded to whole blocks.
constexpr std::size_t block_rows = 16;

constexpr std::size_t in_whole_blocks(std::size_t rows) {
  return (rows + block_rows - 1) / block_rows * block_rows;
}

constexpr std::size_t word_at(std::size_t row, std::size_t word, std::size_t words) {
  return (row / block_rows * words + word) * block_rows + row % block_rows;
}

/// For each row, the exact sum of its pixels times the frame's.
void multiply(const std::uint8_t* frame, std::span<const std::uint8_t* const> rows, std::size_t pixels,
              std::uint64_t* products);

/// For each row, the sum over the pixels of the smaller of the row's and the frame's.
void sum_minima(const std::uint8_t* frame, std::span<const std::uint8_t* const> rows, std::size_t pixels,
                std::uint64_t* sums);

/// One bit a pixel, set for ink, and zeros to the end of the last word.
void pack_bits(const std::uint8_t* frame, std::size_t pixels, std::uint32_t* words);

/// The rows to scan. A scan writes their `bounds`, and returns the row that looks best.
struct Scan {
  std::size_t first = 0;  ///< Both are multiples of `block_rows`.
  std::size_t end = 0;
  const float* scales = nullptr;
  const float* offsets = nullptr;
  float weight = 0;
  float* bounds = nullptr;
};

/// bound = scale * per_bit * (bits in common) - weight * offset
std::size_t scan_bits(const Scan& scan, std::span<const std::uint32_t> query, const std::uint32_t* rows,
                      float per_bit);

/// A row's word holds four coordinates, a byte each. For each such word the query has two, of 16-bit factors:
/// one for bytes 0 and 2, then one for bytes 1 and 3.
struct SketchQuery {
  std::span<const std::uint32_t> factors;
  std::int32_t start = 0;
  float unit = 0;
  float length = 0;
  float rest = 0;
};

struct SketchRows {
  const std::uint32_t* words = nullptr;
  const float* errors = nullptr;
  const float* rests = nullptr;
};

/// bound = unit * (start + factors . coordinates) - weight * offset + length * error + rest * rest.
/// The row that looks best is judged without the last two terms.
std::size_t scan_sketches(const Scan& scan, const SketchQuery& query, const SketchRows& rows);

/// Lists the rows from `first` whose bound is at least `least`, and stops at `end` or when `picked` might not
/// hold another block. Advances `first`, and returns how many it listed.
std::size_t pick(const float* bounds, float least, std::size_t& first, std::size_t end,
                 std::span<std::uint32_t> picked);

}  // namespace tapline::kernels
