#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "modules/frames/blocks.hpp"

/// The vector code of the search. Highway picks the instruction set when the program runs.
namespace tapline::kernels {

/// Kernels read whole vectors, so this many bytes must be readable past the end of a frame.
constexpr std::size_t overrun = 64;

/// For each row, the exact sum of its pixels times the frame's.
void multiply(const std::uint8_t* frame, std::span<const std::uint8_t* const> rows, std::size_t pixels,
              std::uint64_t* products);

/// The same for the rows of one block, which is faster. Zeros must pad each row to a multiple of four words.
void multiply_block(const std::uint8_t* frame, const Blocks& rows, std::size_t block,
                    PerRow<double>& products);

/// For each row, the sum over the pixels of the smaller of the row's and the frame's.
void sum_minima(const std::uint8_t* frame, std::span<const std::uint8_t* const> rows, std::size_t pixels,
                std::uint64_t* sums);

/// Writes one bit per pixel, set unless the pixel is 0, and then zeros up to a multiple of 64 bits.
void pack_bits(const std::uint8_t* frame, std::size_t pixels, std::uint32_t* words);

/// The number of bits that are set in both the query and one row.
std::uint64_t common_bits(std::span<const std::uint32_t> query, const Blocks& rows, std::size_t row);

/// The bound of a row that is ruled out, or has been read.
constexpr float no_chance = -std::numeric_limits<float>::infinity();

/// A range of blocks to scan. A scan writes the bound of each of their rows, and returns the row that looks
/// best. Floats are stored in a row's words bit for bit.
struct Scan {
  std::size_t first = 0;
  std::size_t end = 0;
  PerRow<float>* bounds = nullptr;  ///< Starts at block 0.
};

/// Rules out a row whose bound is below `falling - slope * offset`, or below `rising + slope * offset`.
struct Cutoff {
  float falling = no_chance;
  float rising = no_chance;
  float slope = 0;
};

/// Each word holds 32 bits or 4 bytes. What two frames have in common is the sum of the smaller of each pair.
struct PackedQuery {
  std::span<const std::uint32_t> words;
  bool bits = false;
  float unit = 0;
  float weight = 0;
  Cutoff cutoff;
};

/// Each row has as many words as the query, then its `scale` and its `offset`.
/// bound = scale * unit * (what is in common) - weight * offset
std::size_t scan_packed(const Scan& scan, const PackedQuery& query, const Blocks& rows);

/// One part of a query's sketch. Each word of a row holds four coordinates, one per byte. The query has a
/// factor for each, of at most 32,000 either way.
struct SketchQuery {
  std::size_t words = 0;
  std::array<std::int16_t, 256> factors{};
  std::int32_t start = 0;
  float unit = 0;
  float length = 0;
  float rest = 0;
  float weight = 0;
};

/// Each row has its coordinates; one word with the upper halves of two floats, `rest` above `error`; and,
/// unless `weight` is 0, its `offset`.
/// bound = unit * (start + factors . coordinates) - weight * offset + (length * error + rest * rest)
/// The row that looks best is judged with half of the last bracket.
std::size_t scan_sketches(const Scan& scan, const SketchQuery& query, const Blocks& rows);

/// The blocks that have a row which may yet match. Only the first `count` entries are in use.
struct Survivors {
  struct Block {
    std::uint32_t index = 0;
    std::uint32_t lanes = 0;  ///< A bit for each row that may match.
  };

  std::vector<Block> blocks;
  std::vector<PerRow<float>> bounds;
  std::size_t count = 0;
  std::size_t rows = 0;  ///< The bits set in all the `lanes`.
};

/// Lists the scanned rows whose bound is at least `least`.
void pick(const Scan& scan, float least, Survivors& picked);

/// Adds the terms of `scan_sketches` for a further part to each bound, and keeps the survivors that still
/// reach `least`. There must be at least one. Returns the row that looks best.
std::size_t refine(const SketchQuery& query, const Blocks& rows, float least, Survivors& survivors);

}  // namespace tapline::kernels
