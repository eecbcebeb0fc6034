#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tapline {

/// The search takes rows in blocks of this many, and gives each row one lane of a vector.
constexpr std::size_t block_rows = 16;

constexpr std::size_t blocks_for(std::size_t rows) { return (rows + block_rows - 1) / block_rows; }

/// One value for each row of a block. It starts on a cache line.
template <typename Value>
struct alignas(64) PerRow : std::array<Value, block_rows> {};

/// The same number of 32-bit words for each row. A block holds the first word of all its rows, then the
/// second word, and so on.
class Blocks {
 public:
  explicit Blocks(std::size_t words_per_row) : words_(words_per_row) {}

  std::size_t size() const { return rows_; }
  std::size_t words_per_row() const { return words_; }
  const PerRow<std::uint32_t>* block(std::size_t index) const { return &lines_[index * words_]; }

  void resize(std::size_t rows) {
    rows_ = rows;
    lines_.resize(blocks_for(rows) * words_);
  }

  void set(std::size_t row, const std::uint32_t* words) {
    PerRow<std::uint32_t>* lines = &lines_[row / block_rows * words_];
    for (std::size_t word = 0; word < words_; ++word) lines[word][row % block_rows] = words[word];
  }

  /// Moves row `order[n]` to position n.
  void reorder(std::span<const std::uint32_t> order) {
    std::vector<PerRow<std::uint32_t>> column(blocks_for(rows_));
    for (std::size_t word = 0; word < words_; ++word) {
      for (std::size_t index = 0; index < column.size(); ++index) column[index] = block(index)[word];
      for (std::size_t row = 0; row < rows_; ++row)
        lines_[row / block_rows * words_ + word][row % block_rows] =
            column[order[row] / block_rows][order[row] % block_rows];
    }
  }

 private:
  std::size_t words_;
  std::size_t rows_ = 0;
  std::vector<PerRow<std::uint32_t>> lines_;
};

}  // namespace tapline
