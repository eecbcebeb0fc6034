#include "sim/run/listening_result.hpp"

#include <algorithm>

#include "sim/experiment/data.hpp"

namespace tapline {
namespace {

std::optional<double> quotient(std::optional<double> dividend, double divisor) {
  return dividend && divisor > 0 ? std::optional{*dividend / divisor} : std::nullopt;
}

}  // namespace

DetectionCounts& DetectionCounts::operator+=(const DetectionCounts& other) {
  hits += other.hits;
  misses += other.misses;
  false_alarms += other.false_alarms;
  rate = std::max(rate, other.rate);
  frames += other.frames;
  labels = std::max(labels, other.labels);
  total_latency += other.total_latency;
  worst_latency = std::max(worst_latency, other.worst_latency);
  return *this;
}

std::optional<double> DetectionCounts::hit_rate() const {
  return quotient(static_cast<double>(hits), static_cast<double>(hits + misses));
}

std::optional<double> DetectionCounts::f1() const {
  return quotient(static_cast<double>(2 * hits), static_cast<double>(2 * hits + misses + false_alarms));
}

std::optional<double> DetectionCounts::false_alarms_per_hour() const {
  return quotient(3600 * static_cast<double>(false_alarms),
                  in_seconds(static_cast<double>(frames)).value_or(0));
}

std::optional<double> DetectionCounts::false_alarms_per_hour_and_label() const {
  return quotient(false_alarms_per_hour(), static_cast<double>(labels));
}

std::optional<double> DetectionCounts::mean_latency() const {
  return quotient(static_cast<double>(total_latency), static_cast<double>(hits));
}

std::optional<double> DetectionCounts::in_seconds(std::optional<double> frame_count) const {
  return quotient(frame_count, rate);
}

std::optional<double> Listening::seconds_at(std::uint64_t frame) const {
  if (source.set == nullptr || !source.set->recordings.times.are_seconds())
    return quotient(static_cast<double>(frame), rate);
  const std::vector<double>& times = source.set->recordings.times.values;
  const std::size_t start = recording_of(source).first;
  return times.at(start + frame) - times[start];
}

}  // namespace tapline
