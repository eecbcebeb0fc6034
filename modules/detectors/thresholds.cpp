// Half an hour of training data holds no false alarm of those that come once an hour. So an exponential tail
// is fitted to each label's highest false peaks, and its threshold is read off that tail.
#include "modules/detectors/thresholds.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>

namespace tapline {
namespace {

/// Fewer would make the tail's slope noisy, and more would reach into ordinary background.
constexpr std::size_t alarms_in_tail = 12;
/// A label with fewer false peaks than this has no tail to fit.
constexpr std::size_t fewest_peaks = 3;
/// The slope that all labels share counts as this many alarms of each label's own.
constexpr double shared_slope_weight = 4;
/// New events may be this much weaker than any in the rehearsal.
constexpr double share_of_weakest = 0.7;

std::int32_t as_threshold(double score) {
  constexpr double most = std::numeric_limits<std::int32_t>::max();
  return static_cast<std::int32_t>(std::clamp(std::ceil(score), -most, most));
}

/// What one label scores in a rehearsal.
struct LabelPeaks {
  std::vector<std::int32_t> in_own_events;  ///< One for each occurrence, if it ever led in it.
  std::vector<std::int32_t> elsewhere;      ///< Highest first.
};

/// The highest false peaks of one label.
struct Tail {
  double start = 0;  ///< Just above the next lower peak.
  double alarms = 0;
  double excess = 0;  ///< Of all their scores over the start.
};

/// What some settings give in the rehearsal.
struct Outcome {
  DetectorSettings settings;
  std::vector<std::int64_t> hits_by_label;
  std::int64_t hits = 0;
  std::int64_t alarms = 0;
};

class ThresholdFit {
 public:
  ThresholdFit(const Rehearsal& rehearsal, const DetectorGoal& goal)
      : rehearsal_(rehearsal),
        goal_(goal),
        typical_(typical_steps(rehearsal.occurrences)),
        grace_(grace_steps(rehearsal.occurrences, goal.steps_per_second)),
        peaks_(rehearsal.labels.size()) {
    const double rate = goal.steps_per_second > 0 ? goal.steps_per_second : static_cast<double>(typical_);
    allowed_ = goal.false_alarms_per_hour * static_cast<double>(rehearsal.steps.size()) / (3600 * rate);
    find_peaks();
  }

  /// The lowest that meet the rate.
  std::vector<std::int32_t> thresholds(const std::vector<std::int32_t>& earlier) const {
    std::vector<Tail> tails;
    Tail all;
    for (const LabelPeaks& peaks : peaks_) {
      tails.push_back(tail_of(peaks.elsewhere));
      all = {0, all.alarms + tails.back().alarms, all.excess + tails.back().excess};
    }
    const double shared_slope = all.excess / std::max(all.alarms, 1.0);
    std::vector<std::int32_t> thresholds;
    for (std::size_t label = 0; label < peaks_.size(); ++label) {
      if (peaks_[label].elsewhere.size() < fewest_peaks) {
        thresholds.push_back(label < earlier.size() ? earlier[label] : halfway(label));
        continue;
      }
      const Tail& tail = tails[label];
      const double slope =
          (tail.excess + shared_slope_weight * shared_slope) / (tail.alarms + shared_slope_weight);
      const double too_many = std::max(std::max(tail.alarms, 1.0) / allowed_, 1.0);
      thresholds.push_back(as_threshold(tail.start + slope * std::log(too_many)));
    }
    return thresholds;
  }

  /// The rate alone may allow thresholds far below every event. A change of background would then bring false
  /// alarms, so each is raised towards half of its label's usual score, as far as `share` of its weakest.
  std::vector<std::int32_t> raised(std::vector<std::int32_t> thresholds, std::optional<double> share) const {
    for (std::size_t label = 0; label < thresholds.size(); ++label) {
      const std::vector<std::int32_t>& own = peaks_[label].in_own_events;
      if (own.empty() || peaks_[label].elsewhere.size() < fewest_peaks) continue;
      const double half = usual_score(label) / 2;
      thresholds[label] =
          std::max(thresholds[label], as_threshold(share ? std::min(half, *share * own.front()) : half));
    }
    return thresholds;
  }

  /// With the patience and the rest that give the most hits less false alarms.
  Outcome best_timing(const std::vector<std::int32_t>& thresholds) const {
    std::optional<Outcome> best;
    // A tie goes to the shorter wait, and then to the longer rest, which guards against a second detection.
    for (const std::uint64_t patience_parts : {8U, 4U}) {
      for (const std::uint64_t rest_parts : {2U, 4U, 8U}) {
        const Outcome outcome = outcome_of(
            {thresholds, steps_of(goal_.patience, patience_parts), steps_of(goal_.rest, rest_parts)});
        if (!best || outcome.hits - outcome.alarms > best->hits - best->alarms) best = outcome;
      }
    }
    return *best;
  }

 private:
  /// A share of a typical event, unless a number is given.
  std::uint16_t steps_of(std::uint16_t given, std::uint64_t parts) const {
    if (given > 0) return given;
    return static_cast<std::uint16_t>(std::clamp<std::uint64_t>(typical_ / parts, 1, UINT16_MAX));
  }

  Tail tail_of(const std::vector<std::int32_t>& peaks) const {
    if (peaks.size() < fewest_peaks) return {};
    const auto wanted = std::max(alarms_in_tail, static_cast<std::size_t>(std::ceil(allowed_)));
    // Scores may tie, and a threshold at the tie would let all of them through.
    Tail tail{peaks[std::min(wanted, peaks.size() - 1)] + 1.0};
    for (std::size_t at = 0; peaks[at] >= tail.start; ++at) {
      tail.alarms += 1;
      tail.excess += peaks[at] - tail.start + 1;
    }
    return tail;
  }

  double usual_score(std::size_t label) const {
    const std::vector<std::int32_t>& own = peaks_[label].in_own_events;
    return own.empty() ? rehearsal_.full_score : own[own.size() / 2];
  }

  std::int32_t halfway(std::size_t label) const {
    const double other = peaks_[label].elsewhere.empty() ? 0 : peaks_[label].elsewhere.front();
    return as_threshold(std::max((usual_score(label) + other) / 2, other + 1));
  }

  Outcome outcome_of(const DetectorSettings& settings) const {
    Outcome outcome{settings, std::vector<std::int64_t>(peaks_.size())};
    const std::vector<Detection> detections = detect(rehearsal_.steps, settings);
    const auto hits = match_detections(detections, rehearsal_.occurrences, grace_);
    for (std::size_t at = 0; at < detections.size(); ++at) {
      ++(hits[at] ? outcome.hits : outcome.alarms);
      if (hits[at]) ++outcome.hits_by_label[detections[at].peak.label];
    }
    return outcome;
  }

  void find_peaks() {
    const std::vector<Scored>& steps = rehearsal_.steps;
    std::vector<bool> is_own(steps.size());
    for (const Occurrence& occurrence : rehearsal_.occurrences) {
      std::optional<std::int32_t> best;
      // An event's own score needs some time to die away.
      const std::uint64_t end =
          std::min<std::uint64_t>(occurrence.last + grace_ + typical_ / 2 + 1, steps.size());
      for (std::uint64_t step = occurrence.first; step < end && occurrence.label < peaks_.size(); ++step) {
        if (steps[step].label != occurrence.label) continue;
        is_own[step] = true;
        best = std::max(best.value_or(no_score), steps[step].score);
      }
      if (best) peaks_[occurrence.label].in_own_events.push_back(*best);
    }
    // Scores within half an event of a peak belong to that peak.
    std::vector<std::uint64_t> latest_peak(peaks_.size());
    for (std::size_t step = 0; step < steps.size(); ++step) {
      const auto [label, score] = steps[step];
      if (label >= peaks_.size() || is_own[step]) continue;
      std::vector<std::int32_t>& peaks = peaks_[label].elsewhere;
      if (peaks.empty() || step > latest_peak[label] + typical_ / 2) peaks.push_back(no_score);
      if (score > peaks.back()) latest_peak[label] = step;
      peaks.back() = std::max(peaks.back(), score);
    }
    for (LabelPeaks& peaks : peaks_) {
      std::ranges::sort(peaks.in_own_events);
      std::ranges::sort(peaks.elsewhere, std::greater{});
    }
  }

  const Rehearsal& rehearsal_;
  const DetectorGoal& goal_;
  std::uint64_t typical_;
  std::uint64_t grace_;
  double allowed_ = 0;  ///< The false alarms that each label may have in the whole rehearsal.
  std::vector<LabelPeaks> peaks_;
};

}  // namespace

FittedDetector fit_detector(const Rehearsal& rehearsal, const DetectorGoal& goal,
                            const std::vector<std::int32_t>& earlier) {
  const ThresholdFit fit{rehearsal, goal};
  const std::vector<std::int32_t> lowest = fit.thresholds(earlier);
  Outcome best = fit.best_timing(fit.raised(lowest, share_of_weakest));
  // With a low threshold, a stray score may also take the place of the event that follows it.
  if (const Outcome higher = fit.best_timing(fit.raised(lowest, std::nullopt)); higher.hits > best.hits)
    best = higher;
  FittedDetector fitted{best.settings};
  for (std::size_t label = 0; label < best.hits_by_label.size(); ++label) {
    if (2 * best.hits_by_label[label] < std::ranges::count(rehearsal.occurrences, label, &Occurrence::label))
      fitted.mostly_missed.push_back(static_cast<LabelNumber>(label));
  }
  return fitted;
}

}  // namespace tapline
