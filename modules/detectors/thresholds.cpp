// Half an hour of training data holds no false alarm of those that come once an hour. So each threshold is
// first lowered until it lets some through, and an exponential tail is fitted to their scores.
#include "modules/detectors/thresholds.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>

namespace tapline {
namespace {

/// Fewer would make the tail's slope noisy, and more would reach into ordinary background.
constexpr std::size_t alarms_in_tail = 12;
/// A label with fewer false peaks than this has no tail to fit.
constexpr std::size_t fewest_peaks = 3;
/// The slope that all labels share counts as this many alarms of each label's own.
constexpr double shared_slope_weight = 4;

std::int32_t as_threshold(double score) {
  constexpr double most = std::numeric_limits<std::int32_t>::max();
  return static_cast<std::int32_t>(std::clamp(std::ceil(score), -most, most));
}

/// What one label scores in a rehearsal.
struct LabelPeaks {
  std::vector<std::int32_t> in_own_events;  ///< One for each occurrence, if it ever led in it.
  std::vector<std::int32_t> elsewhere;      ///< Highest first.
};

/// The false alarms of one label at a lowered threshold.
struct Tail {
  double alarms = 0;
  double excess = 0;  ///< Of all their scores over that threshold.
};

class ThresholdFit {
 public:
  ThresholdFit(const Rehearsal& rehearsal, const DetectorGoal& goal, const std::vector<std::int32_t>& earlier)
      : rehearsal_(rehearsal),
        earlier_(earlier),
        typical_(typical_steps(rehearsal.occurrences)),
        grace_(grace_steps(rehearsal.occurrences, goal.steps_per_second)),
        peaks_(rehearsal.labels.size()) {
    const double rate = goal.steps_per_second > 0 ? goal.steps_per_second : static_cast<double>(typical_);
    allowed_ = goal.false_alarms_per_hour * static_cast<double>(rehearsal.steps.size()) / (3600 * rate);
    find_peaks();
  }

  /// A share of a typical event, as a setting.
  std::uint16_t steps_of(std::uint64_t parts) const {
    return static_cast<std::uint16_t>(std::clamp<std::uint64_t>(typical_ / parts, 1, UINT16_MAX));
  }

  DetectorSettings settings_for(std::uint16_t patience, std::uint16_t rest) const {
    DetectorSettings settings{{}, patience, rest};
    for (std::size_t label = 0; label < peaks_.size(); ++label) settings.thresholds.push_back(lowered(label));
    const std::vector<Tail> tails = tails_at(settings);
    Tail all;
    for (const Tail& tail : tails) all = {all.alarms + tail.alarms, all.excess + tail.excess};
    const double shared_slope = all.excess / std::max(all.alarms, 1.0);
    for (std::size_t label = 0; label < peaks_.size(); ++label) {
      if (!has_tail(label)) continue;
      const Tail& tail = tails[label];
      const double slope =
          (tail.excess + shared_slope_weight * shared_slope) / (tail.alarms + shared_slope_weight);
      const double too_many = std::max(std::max(tail.alarms, 1.0) / allowed_, 1.0);
      settings.thresholds[label] = as_threshold(settings.thresholds[label] + slope * std::log(too_many));
    }
    return settings;
  }

  /// By label, and then the false alarms of all.
  std::pair<std::vector<std::int64_t>, std::int64_t> hits_and_alarms(const DetectorSettings& settings) const {
    std::vector<std::int64_t> hits(peaks_.size());
    std::int64_t alarms = 0;
    for_each_detection(settings, [&](Scored peak, bool is_hit) { ++(is_hit ? hits[peak.label] : alarms); });
    return {hits, alarms};
  }

 private:
  bool has_tail(std::size_t label) const { return peaks_[label].elsewhere.size() >= fewest_peaks; }

  std::int32_t lowered(std::size_t label) const {
    const LabelPeaks& peaks = peaks_[label];
    if (has_tail(label)) {
      const auto wanted = std::max(alarms_in_tail, static_cast<std::size_t>(std::ceil(2 * allowed_)));
      // Scores may tie, and a threshold at the tie would let all of them through.
      return as_threshold(peaks.elsewhere[std::min(wanted, peaks.elsewhere.size() - 1)] + 1.0);
    }
    if (label < earlier_.size()) return earlier_[label];
    const double own = peaks.in_own_events.empty() ? rehearsal_.full_score
                                                   : peaks.in_own_events[peaks.in_own_events.size() / 2];
    const double other = peaks.elsewhere.empty() ? 0 : peaks.elsewhere.front();
    return as_threshold(std::max((own + other) / 2, other + 1));
  }

  void for_each_detection(const DetectorSettings& settings,
                          const std::function<void(Scored, bool is_hit)>& visit) const {
    const std::vector<Detection> detections = detect(rehearsal_.steps, settings);
    const auto hits = match_detections(detections, rehearsal_.occurrences, grace_);
    for (std::size_t at = 0; at < detections.size(); ++at) visit(detections[at].peak, hits[at].has_value());
  }

  std::vector<Tail> tails_at(const DetectorSettings& settings) const {
    std::vector<Tail> tails(peaks_.size());
    for_each_detection(settings, [&](Scored peak, bool is_hit) {
      if (is_hit || !has_tail(peak.label)) return;
      tails[peak.label].alarms += 1;
      tails[peak.label].excess += static_cast<double>(peak.score) - settings.thresholds[peak.label] + 1;
    });
    return tails;
  }

  void find_peaks() {
    const std::vector<Scored>& steps = rehearsal_.steps;
    std::vector<bool> is_own(steps.size());
    for (const Occurrence& occurrence : rehearsal_.occurrences) {
      std::optional<std::int32_t> best;
      const std::uint64_t end = std::min<std::uint64_t>(occurrence.last + grace_ + 1, steps.size());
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
  const std::vector<std::int32_t>& earlier_;
  std::uint64_t typical_;
  std::uint64_t grace_;
  double allowed_ = 0;  ///< The false alarms that each label may have in the whole rehearsal.
  std::vector<LabelPeaks> peaks_;
};

}  // namespace

FittedDetector fit_detector(const Rehearsal& rehearsal, const DetectorGoal& goal,
                            const std::vector<std::int32_t>& earlier) {
  const ThresholdFit fit{rehearsal, goal, earlier};
  FittedDetector best;
  std::vector<std::int64_t> best_hits;
  std::optional<std::int64_t> best_merit;
  // A tie goes to the shorter wait, and then to the longer rest, which guards against a second detection.
  for (const std::uint64_t patience_parts : {8, 4}) {
    for (const std::uint64_t rest_parts : {2, 4, 8}) {
      const DetectorSettings settings =
          fit.settings_for(goal.patience > 0 ? goal.patience : fit.steps_of(patience_parts),
                           goal.rest > 0 ? goal.rest : fit.steps_of(rest_parts));
      const auto [hits, alarms] = fit.hits_and_alarms(settings);
      const std::int64_t merit = std::reduce(hits.begin(), hits.end()) - alarms;
      if (best_merit >= merit) continue;
      best.settings = settings;
      best_hits = hits;
      best_merit = merit;
    }
  }
  std::vector<std::int64_t> occurrences(best_hits.size());
  for (const Occurrence& occurrence : rehearsal.occurrences) {
    if (occurrence.label < occurrences.size()) ++occurrences[occurrence.label];
  }
  for (std::size_t label = 0; label < occurrences.size(); ++label) {
    if (2 * best_hits[label] < occurrences[label])
      best.mostly_missed.push_back(static_cast<LabelNumber>(label));
  }
  return best;
}

}  // namespace tapline
