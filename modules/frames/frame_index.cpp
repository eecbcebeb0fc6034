#include "modules/frames/frame_index.hpp"

#include <algorithm>

namespace tapline {

struct FrameIndex::Rows {
  FrameStore* frames;
  Metric metric;
  std::vector<FrameId> slots;
  std::vector<Slot> winners;
};

FrameIndex::FrameIndex(FrameStore& frames, Metric metric) : rows_(std::make_unique<Rows>(&frames, metric)) {}
FrameIndex::FrameIndex(FrameIndex&& other) noexcept = default;
FrameIndex& FrameIndex::operator=(FrameIndex&& other) noexcept = default;
FrameIndex::~FrameIndex() = default;

Slot FrameIndex::add(FrameId frame) {
  rows_->slots.push_back(frame);
  return static_cast<Slot>(size() - 1);
}
void FrameIndex::replace(Slot slot, FrameId frame) { rows_->slots[slot] = frame; }
FrameId FrameIndex::operator[](Slot slot) const { return rows_->slots[slot]; }
std::size_t FrameIndex::size() const { return rows_->slots.size(); }

Match FrameIndex::best(FrameId query, Score threshold) {
  std::vector<Slot>& winners = rows_->winners;
  winners.clear();
  Score best = std::max(threshold, Score{1});
  for (Slot slot = 0; slot < size(); ++slot) {
    const FrameId frame = (*this)[slot];
    if (frame == no_frame || (best == Score::identical && frame != query)) continue;
    const Score score = rows_->frames->score(rows_->metric, query, frame);
    if (score > best) winners.clear();
    if (score >= best) winners.push_back(slot);
    best = std::max(best, score);
  }
  return winners.empty() ? Match{} : Match{best, winners};
}

}  // namespace tapline
