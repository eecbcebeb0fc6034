#include "modules/core/detection.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

namespace tapline {

std::optional<Scored> PeakPicker::step(Scored now, const DetectorSettings& settings) {
  const bool passes = now.label < settings.thresholds.size() && now.score >= settings.thresholds[now.label];
  if (!has_peak_ && steps_left_ > 0) {
    steps_left_ = passes ? settings.rest : static_cast<std::uint16_t>(steps_left_ - 1);
    return std::nullopt;
  }
  if (passes && (!has_peak_ || now.score > peak_.score)) {
    has_peak_ = true;
    peak_ = now;
    steps_left_ = settings.patience;
  } else if (has_peak_) {
    --steps_left_;
  }
  if (!has_peak_ || steps_left_ > 0) return std::nullopt;
  has_peak_ = false;
  steps_left_ = settings.rest;
  return peak_;
}

std::vector<Detection> detect(std::span<const Scored> steps, const DetectorSettings& settings) {
  std::vector<Detection> detections;
  PeakPicker picker;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (const auto peak = picker.step(steps[step], settings)) detections.push_back({step, *peak});
  }
  return detections;
}

std::uint64_t typical_steps(std::span<const Occurrence> occurrences) {
  if (occurrences.empty()) return 1;
  std::vector<std::uint64_t> lengths;
  for (const Occurrence& occurrence : occurrences) lengths.push_back(occurrence.last - occurrence.first + 1);
  const auto middle = lengths.begin() + std::ssize(lengths) / 2;
  std::ranges::nth_element(lengths, middle);
  return *middle;
}

std::uint64_t grace_steps(std::span<const Occurrence> occurrences, double steps_per_second) {
  return std::max(static_cast<std::uint64_t>(std::llround(steps_per_second / 2)),
                  typical_steps(occurrences) / 2);
}

std::vector<std::optional<std::size_t>> match_detections(std::span<const Detection> detections,
                                                         std::span<const Occurrence> occurrences,
                                                         std::uint64_t grace) {
  std::vector<std::optional<std::size_t>> hits;
  std::map<LabelNumber, std::deque<std::size_t>> awaited;
  std::size_t started = 0;
  for (const Detection& detection : detections) {
    for (; started < occurrences.size() && occurrences[started].first <= detection.step; ++started)
      awaited[occurrences[started].label].push_back(started);
    std::deque<std::size_t>& own = awaited[detection.peak.label];
    while (!own.empty() && occurrences[own.front()].last + grace < detection.step) own.pop_front();
    hits.push_back(own.empty() ? std::nullopt : std::optional{own.front()});
    if (!own.empty()) own.pop_front();
  }
  return hits;
}

}  // namespace tapline
