#include "modules/places/place_patterns.hpp"

#include <algorithm>

namespace tapline {

PlacePatterns::PlacePatterns(const Setup& setup, const PlaceVote& vote)
    : agreement_(vote.agreement()),
      precision_(*setup.ports.at("in").frames, Bits{8}),
      ram_(vote.ram()),
      search_(setup.parameters),
      engines_(setup.parameters.whole("engines")),
      index_(precision_.frames(), agreement_.metric) {}

Cycles PlacePatterns::learn(FrameId frame) {
  Cycles cycles{1};
  if (frame == no_frame) {
    numbers_.push_back(end);
    return cycles;
  }
  cycles += search_.search(patterns(), ram_.pass());
  ram_.count_scoring(work_, patterns());
  const Match match = index_.best(frame, agreement_.threshold);
  if (match.winners.empty()) {
    numbers_.push_back(index_.add(frame));
    means_.emplace_back(frame);
    work_.written += ram_.frame_bits();
    return cycles + ram_.pass();
  }
  const Slot known = match.winners.front();
  numbers_.push_back(known);
  if (agreement_.exact()) return cycles;
  means_[known].merge(frame, precision_);
  if (means_[known].frame() != index_[known]) index_.replace(known, means_[known].frame());
  work_.written += ram_.frame_bits();
  work_.adds += precision_.frames().pixels();
  work_.multiplies += precision_.frames().pixels();
  return cycles + ram_.pass() + Cycles{1};
}

Cost PlacePatterns::cost() const {
  Bits pattern = ram_.frame_bits();
  if (!agreement_.exact() && patterns() > 0) {
    const Bits count = address_bits(std::ranges::max_element(means_, {}, &RunningMean::count)->count() + 1);
    pattern += precision_.frames().pixels() * (Bits{8} + count) + count;
  }
  Cost cost = work_;
  cost.stored = ceil_div(patterns(), engines_) * engines_ * pattern + places() * number_bits();
  cost.written += places() * number_bits();
  return cost;
}

void PlacePatterns::save(State& state) const {
  std::vector<const RunningMean*> means(patterns());
  std::ranges::transform(means_, means.begin(), [](const RunningMean& mean) { return &mean; });
  RunningMean::save(state, "pattern", precision_.frames().pixels(), means);
  state.arrays["pattern_numbers"] = Wholes(numbers_.begin(), numbers_.end());
}

void PlacePatterns::load(const State& state) {
  means_ = RunningMean::load(state, "pattern", precision_.frames().pixels());
  for (const RunningMean& mean : means_) {
    State::require(mean.frame() != no_frame);
    index_.add(mean.frame());
  }
  for (const std::uint64_t number : state.get<Wholes>("pattern_numbers")) {
    State::require(number < patterns() || number == end);
    numbers_.push_back(static_cast<Slot>(number));
  }
}

}  // namespace tapline
