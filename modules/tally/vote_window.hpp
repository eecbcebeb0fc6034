#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "modules/tally/stream_kernels.hpp"

namespace tapline::tally {

/// The host's way to add up the votes of single frames.
class VoteTable {
 public:
  /// `votes` lie by column, then group, then row. Nine of them must add up within 16 bits.
  VoteTable(std::span<const std::int16_t> votes, std::size_t columns);

  /// The totals that `add` needs for each frame: the columns, and some padding.
  static std::size_t stride(std::size_t columns) {
    return ceil_div(columns, column_multiple) * column_multiple;
  }
  /// `rows` has `frames` for `first_group`, and then as many for each further group.
  void add(std::size_t first_group, std::span<const RowSet> rows, std::size_t frames,
           std::int32_t* totals) const {
    add_votes(rows, frames, &sums_[first_group * sums_per_group * stride_], stride_, totals);
  }

 private:
  std::size_t stride_;
  std::vector<std::int16_t> sums_;
};

/// The last frames of a stream, in parts of equal length. Part 0 is the newest.
struct Window {
  std::size_t parts = 1;
  std::size_t part_steps = 1;

  std::size_t steps() const { return parts * part_steps; }
};

/// One class's votes over a window. A frame has a vote for each part, which counts while it is in that part.
class VoteWindow {
 public:
  explicit VoteWindow(Window window) : window_(window), ring_(window.steps()) {}

  /// Takes a frame's vote for each part, and returns the total.
  std::int32_t add(const std::int32_t* votes) {
    const std::size_t last_part = window_.parts - 1;
    std::size_t slot = now_;
    for (std::size_t part = 0; part < last_part; ++part, slot = later(slot, window_.part_steps))
      ring_[slot] += votes[part];
    // The last part's slot is the one that has just left the total.
    total_ -= ring_[slot];
    ring_[slot] = votes[last_part];
    total_ += ring_[now_];
    now_ = later(now_, 1);
    return total_;
  }

 private:
  std::size_t later(std::size_t slot, std::size_t steps) const {
    return slot + steps < ring_.size() ? slot + steps : slot + steps - ring_.size();
  }

  Window window_;
  std::vector<std::int32_t> ring_;  ///< For each step, the votes that begin to count in it.
  std::size_t now_ = 0;
  std::int32_t total_ = 0;
};

}  // namespace tapline::tally
