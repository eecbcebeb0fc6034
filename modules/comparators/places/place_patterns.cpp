#include "modules/comparators/places/place_patterns.hpp"

namespace tapline {

PlacePatterns::PlacePatterns(const Setup& setup, const FrameChoice& choice)
    : agreement_(choice.agreement),
      ram_(choice.ram),
      engines_(setup.parameters),
      table_(*agreement_.frames, agreement_.metric) {}

Cycles PlacePatterns::learn(const Answer& us) {
  if (us.content != Content::frame) {
    latest_ = us.content == Content::end ? end : none;
    return {};
  }
  const Cycles cycles = engines_.search(patterns(), ram_.pass()) + Cycles{1};
  const std::optional<Slot> known = table_.find(us.frame, agreement_.threshold);
  latest_ = known ? *known : table_.add(us.frame);
  if (known && agreement_.exact()) return cycles;
  ++written_;
  if (known) {
    table_.merge(*known, us.frame);
    ++merges_;
  }
  return cycles + ram_.pass() + Cycles{1};
}

Hardware PlacePatterns::hardware(std::uint64_t patterns, std::uint64_t fetched) const {
  const std::optional<Metric> metric = agreement_.exact() ? std::nullopt : std::optional{agreement_.metric};
  Hardware parts = engines_.hardware(ram_, metric, patterns, fetched, written_);
  parts.rams.front().spare_words =
      (engines_.rows_for(patterns) - engines_.rows_for(table_.size())) * ram_.pass().count;
  parts += engines_.fetching(ram_, patterns);
  parts.parameters.emplace_back("PATTERNS", patterns);
  if (agreement_.exact()) return parts;
  return parts += RunningMean::hardware("sums", ram_, table_.size(), table_.largest_count(), merges_);
}

void PlacePatterns::preload(Preload& preload, const State& state) const {
  const Sequence& frames = state.get<FrameList>("pattern_frames").frames;
  engines_.preload(preload, ram_, frames);
  preload.parameters.emplace_back("LOADED_PATTERNS", frames.size());
}

Wholes PlacePatterns::numbers_in_hardware(const State& state, std::uint64_t patterns) {
  Wholes numbers = state.get<Wholes>("pattern_numbers");
  std::ranges::replace(numbers, std::uint64_t{none}, patterns);
  std::ranges::replace(numbers, std::uint64_t{end}, patterns + 1);
  return numbers;
}

void PlacePatterns::save(State& state) const {
  table_.save(state);
  state.arrays["pattern_numbers"] = Wholes(numbers_.begin(), numbers_.end());
}

void PlacePatterns::load(const State& state) {
  table_.load(state);
  for (const std::uint64_t number : state.get<Wholes>("pattern_numbers")) {
    State::require(number < patterns() || number == none || number == end);
    numbers_.push_back(static_cast<Slot>(number));
  }
}

}  // namespace tapline
