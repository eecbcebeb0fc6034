#include "modules/parts/pattern_table.hpp"

#include <algorithm>

namespace tapline {

std::uint64_t PatternTable::largest_count() const {
  return means_.empty() ? 0 : std::ranges::max_element(means_, {}, &RunningMean::count)->count();
}

void PatternTable::merge(Slot pattern, FrameId frame) {
  means_[pattern].merge(frame, precision_);
  index_.replace(pattern, means_[pattern].frame());
}

void PatternTable::save(State& state) const {
  std::vector<const RunningMean*> means(size());
  std::ranges::transform(means_, means.begin(), [](const RunningMean& mean) { return &mean; });
  RunningMean::save(state, "pattern", precision_.frames().pixels(), means);
}

void PatternTable::load(const State& state) {
  means_ = RunningMean::load(state, "pattern", precision_.frames().pixels());
  for (const RunningMean& mean : means_) {
    State::require(mean.frame() != no_frame);
    index_.add(mean.frame());
  }
}

}  // namespace tapline
