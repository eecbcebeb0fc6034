#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/experiment/script.hpp"
#include "sim/patterns/events.hpp"

namespace tapline {

/// An event that a detector gave.
struct Detected {
  std::uint64_t frame = 0;  ///< The last one that it had been shown.
  std::string label;
  double score = 0;                    ///< About 1 for a perfect fit, and 0 for none.
  std::optional<std::size_t> event{};  ///< For a hit: its number among `Listening::events`.
};

/// How detections compare with the true events. A figure that is undefined is none.
struct DetectionCounts {
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
  std::uint64_t false_alarms = 0;
  double rate = 0;           ///< Frames per second, or 0 if the data has none.
  std::uint64_t frames = 0;  ///< That were listened to.
  std::size_t labels = 0;    ///< That were listened for.
  /// A hit's latency is the frames from its event's last to its own. It is negative if it comes sooner.
  std::int64_t total_latency = 0;
  std::optional<std::int64_t> worst_latency{};

  DetectionCounts& operator+=(const DetectionCounts& other);

  std::optional<double> hit_rate() const;
  std::optional<double> f1() const;
  std::optional<double> false_alarms_per_hour() const;
  std::optional<double> false_alarms_per_hour_and_label() const;
  std::optional<double> mean_latency() const;
  std::optional<double> in_seconds(std::optional<double> frame_count) const;
};

/// What the detector would have found, had `shift` been added to every threshold.
struct CurvePoint {
  double shift = 0;
  DetectionCounts counts;
};

/// An evaluation on a stream. Frames are numbered from `first`.
struct Listening {
  Excerpt source{};  ///< Of no set if the stream was joined from several recordings.
  std::uint64_t first = 0;
  std::uint64_t frames = 0;
  double rate = 0;
  std::map<std::string, double> thresholds{};  ///< For each learned label.
  std::vector<Detected> detections{};
  /// The best score in each run of `frames_per_score` frames, or NaN. There are at most 200,000.
  std::vector<float> scores{};
  std::uint64_t frames_per_score = 1;

  // The rest is empty if the stream has no `events`.
  std::vector<Event> events{};
  std::vector<std::size_t> missed{};  ///< Their numbers.
  std::optional<DetectionCounts> counts{};
  std::map<std::string, DetectionCounts> by_label{};
  std::vector<CurvePoint> curve{};  ///< By rising shift.

  /// Since the start of the recording. None without a rate.
  std::optional<double> seconds_at(std::uint64_t frame) const;
};

}  // namespace tapline
