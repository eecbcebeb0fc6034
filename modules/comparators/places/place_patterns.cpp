#include "modules/comparators/places/place_patterns.hpp"

namespace tapline {

PlacePatterns::PlacePatterns(const Setup& setup, const PlaceVote& vote)
    : agreement_(vote.agreement()),
      ram_(vote.ram()),
      engines_(setup.parameters),
      table_(*agreement_.frames, agreement_.metric) {}

Cycles PlacePatterns::learn(FrameId frame) {
  Cycles cycles{1};
  if (frame == no_frame) {
    numbers_.push_back(end);
    return cycles;
  }
  cycles += engines_.search(patterns(), ram_.pass());
  ram_.count_scoring(work_, patterns());
  const std::optional<Slot> known = table_.find(frame, agreement_.threshold);
  numbers_.push_back(known ? *known : table_.add(frame));
  if (known && agreement_.exact()) return cycles;
  work_.written += ram_.frame_bits();
  if (!known) return cycles + ram_.pass();

  table_.merge(*known, frame);
  work_.adds += agreement_.frames->pixels();
  work_.multiplies += agreement_.frames->pixels();
  return cycles + ram_.pass() + Cycles{1};
}

Cost PlacePatterns::cost() const {
  Bits pattern = ram_.frame_bits();
  if (!agreement_.exact())
    pattern += RunningMean::sum_bits(agreement_.frames->pixels(), Bits{8}, table_.largest_count());
  const Bits numbers = places() * number_bits();
  return work_ + Cost{.stored = engines_.capacity_for(patterns()) * pattern + numbers, .written = numbers};
}

void PlacePatterns::save(State& state) const {
  table_.save(state);
  state.arrays["pattern_numbers"] = Wholes(numbers_.begin(), numbers_.end());
}

void PlacePatterns::load(const State& state) {
  table_.load(state);
  for (const std::uint64_t number : state.get<Wholes>("pattern_numbers")) {
    State::require(number < patterns() || number == end);
    numbers_.push_back(static_cast<Slot>(number));
  }
}

}  // namespace tapline
