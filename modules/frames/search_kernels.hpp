#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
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

/// The bound of a row that is ruled out, or has been read.
constexpr float no_chance = -std::numeric_limits<float>::infinity();

/// The rows to scan. A scan writes their `bounds`, and returns the row that looks best.
struct Scan {
  std::size_t first = 0;  ///< Both are multiples of `block_rows`.
  std::size_t end = 0;
  const float* scales = nullptr;
  const float* offsets = nullptr;
  float weight = 0;
  float* bounds = nullptr;
};

/// Rules out a row whose bound is below `falling - slope * offset`, or below `rising + slope * offset`.
struct Cutoff {
  float falling = no_chance;
  float rising = no_chance;
  float slope = 0;
};

/// Words hold 32 bits or 4 bytes. What two frames have in common is the sum of the smaller of each pair.
struct PackedQuery {
  std::span<const std::uint32_t> words;
  bool bits = false;
  float unit = 0;
  Cutoff cutoff;
};

/// bound = scale * unit * (what is in common) - weight * offset
std::size_t scan_packed(const Scan& scan, const PackedQuery& query, const std::uint32_t* rows);

/// Some of a query's coordinates. A row's word holds four coordinates, a byte each. For each such word the
/// query has two, of 16-bit factors: an even one for bytes 0 and 2, and an odd one for bytes 1 and 3.
struct SketchQuery {
  std::size_t words = 0;
  std::array<std::uint32_t, 64> even{};
  std::array<std::uint32_t, 64> odd{};
  std::int32_t start = 0;
  float unit = 0;
  float length = 0;  ///< Of these coordinates.
  float rest_before = 0;
  float rest = 0;
};

struct SketchRows {
  const std::uint32_t* words = nullptr;
  const float* errors = nullptr;
  const float* rests = nullptr;
};

/// bound = unit * (start + factors . coordinates) - weight * offset + length * error + rest * rest.
/// The row that looks best is judged with half of the last two terms.
std::size_t scan_sketches(const Scan& scan, const SketchQuery& query, const SketchRows& rows);

/// Rows that may yet match, and their bounds.
struct Candidates {
  std::uint32_t* rows = nullptr;
  float* bounds = nullptr;
  std::size_t count = 0;
};

/// Lists the scanned rows whose bound is at least `least`.
void pick(const Scan& scan, float least, Candidates& picked);

/// More coordinates of one row, in one line of the cache.
struct alignas(64) Detail {
  std::array<std::uint32_t, 13> words{};
  float error = 0;
  float rest_before = 0;  ///< The length of these coordinates and `rest` together.
  float rest = 0;
};

/// In each bound, replaces the product of the two `rest_before` by the terms of `scan_sketches` for the row's
/// detail. Keeps the candidates that still reach `least`.
void refine(const SketchQuery& query, const Detail* details, float least, Candidates& candidates);

}  // namespace tapline::kernels
