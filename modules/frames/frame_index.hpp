#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "modules/frames/frame_store.hpp"

namespace tapline {

/// A row of a FrameIndex: a neuron, a patch or a candidate. Slots count from 0, in order of arrival.
using Slot = std::uint32_t;

struct Match {
  Score score = Score::none;      ///< The first winner's. Only under `manhattan` can the others' differ.
  std::span<const Slot> winners;  ///< All that tie, in rising order. Valid until the next call on the index.

  /// The oldest slot wins a tie.
  std::optional<Slot> first() const {
    return winners.empty() ? std::nullopt : std::optional{winners.front()};
  }
};

/// A set of frames that can be searched for the best match. The answer is always that of scoring every row.
/// An index is cheap to make, and must not outlive its store.
class FrameIndex {
 public:
  FrameIndex(FrameStore& frames, Metric metric);
  FrameIndex(FrameIndex&& other) noexcept;
  FrameIndex& operator=(FrameIndex&& other) noexcept;
  ~FrameIndex();

  /// Several slots may hold one frame.
  Slot add(FrameId frame);
  /// With `no_frame`, the slot stays empty until it is given a frame again.
  void replace(Slot slot, FrameId frame);
  FrameId operator[](Slot slot) const;
  /// Empty slots count too.
  std::size_t size() const;
  /// For its owner's `FrameHolder::list_frames`.
  void list_frames(HeldFrames& held) const;

  /// Of the slots whose score is at least `threshold`, those with the highest score or, under `manhattan`,
  /// the least distance.
  Match best(FrameId query, Score threshold);
  /// Every slot whose score is at least `threshold`, in no particular order.
  std::vector<std::pair<Score, Slot>> reaching(FrameId query, Score threshold);

 private:
  struct Rows;
  std::unique_ptr<Rows> rows_;
};

}  // namespace tapline
