#include "modules/comparators/aligner/spotted_streams.hpp"

#include <algorithm>
#include <utility>

#include "modules/core/heartbeat.hpp"

namespace tapline {

void SpottedStreams::add(Pixels frame, LabelNumber label) {
  const std::size_t step = steps();
  pixels_.insert(pixels_.end(), frame.begin(), frame.end());
  begins_stream_.push_back(std::exchange(restarts_, false));
  if (label == no_label) return;
  const bool goes_on = !begins_stream_.back() && !occurrences_.empty() &&
                       occurrences_.back().label == label && occurrences_.back().last + 1 == step;
  if (!goes_on) occurrences_.push_back({step, step, label});
  occurrences_.back().last = step;
}

std::uint64_t SpottedStreams::mean_distance(const AlignerSettings& settings) const {
  const std::size_t samples = std::min<std::size_t>(steps(), 512);
  Distances distances{places_, settings};
  std::uint64_t sum = 0;
  std::uint64_t count = 0;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    heartbeat();
    const std::size_t step = sample * steps() / samples;
    distances.restart();
    for (std::size_t at = step - std::min(step, slope_steps); at <= step; ++at)
      distances.measure(frame_at(at));
    for (Place place = 0; place < places_.size(); ++place) {
      if (places_.keys[place] == no_slot) continue;
      sum += distances.values()[place];
      ++count;
    }
  }
  return std::max<std::uint64_t>(sum / std::max<std::uint64_t>(count, 1), 2);
}

Rehearsal SpottedStreams::rehearse(const AlignerSettings& settings) const {
  Rehearsal rehearsal{.steps = std::vector<Scored>(steps()), .occurrences = occurrences_};
  if (places_.size() == 0) return rehearsal;
  TakeMatcher matcher{places_, settings};
  auto take = takes_.begin();
  // A frame's score comes in the next step.
  for (std::size_t step = 0; step + 1 < steps(); ++step) {
    heartbeat();
    if (begins_stream_[step]) matcher.restart();
    while (take != takes_.end() && occurrences_[take->first].last < step) ++take;
    const bool is_stored = take != takes_.end() && occurrences_[take->first].first <= step;
    const Scored scored =
        matcher.add(frame_at(step), is_stored ? places_.map.run_of(take->second) : PlaceRun{});
    if (!begins_stream_[step + 1]) rehearsal.steps[step + 1] = scored;
  }
  return rehearsal;
}

}  // namespace tapline
