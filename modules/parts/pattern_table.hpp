#pragma once

#include <optional>
#include <vector>

#include "modules/frames/frame_index.hpp"
#include "modules/parts/running_mean.hpp"

namespace tapline {

/// The distinct patterns that a module can recognise, each the mean of the frames merged into it.
class PatternTable {
 public:
  PatternTable(FrameStore& frames, Metric metric) : precision_(frames, Bits{8}), index_(frames, metric) {}

  std::size_t size() const { return means_.size(); }
  FrameId operator[](Slot pattern) const { return means_[pattern].frame(); }
  /// The most frames that were merged into one pattern.
  std::uint64_t largest_count() const;

  std::optional<Slot> find(FrameId frame, Score threshold) { return index_.best(frame, threshold).first(); }
  Slot add(FrameId frame) { return index_.add(means_.emplace_back(frame).frame()); }
  void merge(Slot pattern, FrameId frame);

  void list_frames(HeldFrames& held) const { index_.list_frames(held); }
  void save(State& state) const;
  void load(const State& state);

 private:
  Precision precision_;
  std::vector<RunningMean> means_;
  FrameIndex index_;  ///< The rounded means, in the same order.
};

}  // namespace tapline
