#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "modules/core/frame.hpp"
#include "modules/tally/tally_kernels.hpp"

namespace tapline::tally {

/// The host's way to run groups: it counts how often each row votes, many frames at a time. A total of votes
/// is the sum of each row's vote times its count.
class RowCounter {
 public:
  /// It holds at least `batch` frames before it drops the oldest.
  RowCounter(std::size_t channels, Steps delay, std::span<const Group> groups, std::size_t batch = 1024);

  /// Keeps the recent frames.
  void set_groups(std::span<const Group> groups);
  /// Forgets the recent frames and the counts.
  void clear();
  /// A frame that does not `count` only enters later windows.
  void add(Pixels frame, bool counts);
  /// For each row of each group. The caller may reset them.
  std::span<std::uint32_t> counts();
  /// For each group, the rows that vote in the newest frame, which is then not counted.
  std::span<const RowSet> newest_rows();
  /// Any group's rows in each frame since the clear. There must have been no more than a batch.
  std::vector<RowSet> rows_of(const Group& group) const;

 private:
  std::size_t channels_;
  std::size_t delay_;
  std::size_t history_;   ///< The frames that a window needs before its newest.
  std::size_t capacity_;  ///< The frames in `samples_`.
  std::vector<GroupPlan> plans_;
  std::vector<GroupBlock> blocks_;
  std::vector<std::int16_t> samples_;  ///< Channel by channel, and then one that stays at the middle level.
  std::size_t end_ = 0;                ///< The frames held.
  std::size_t waiting_ = 0;            ///< The last frames, which have yet to be counted.
  std::vector<std::uint32_t> counts_;
  std::vector<RowSet> rows_;
};

}  // namespace tapline::tally
