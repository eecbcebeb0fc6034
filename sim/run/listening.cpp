#include "sim/run/listening.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "modules/core/text.hpp"
#include "sim/experiment/data.hpp"
#include "sim/experiment/stream_reader.hpp"

namespace tapline {
namespace {

constexpr std::uint64_t most_scores_kept = 200'000;
/// The curve has this many points on each side of the thresholds, closer together near them.
constexpr int shifts_each_way = 20;
constexpr double widest_shift = 0.5;

std::vector<std::string> label_names(const Detecting& detector, const Patterns& labels) {
  std::vector<std::string> names;
  names.reserve(detector.labels().size());
  for (const FrameId label : detector.labels()) names.push_back(labels.name_of(label).value_or(""));
  return names;
}

std::int32_t saturated_score(double score) {
  return static_cast<std::int32_t>(std::clamp<double>(std::round(score), -INT32_MAX, INT32_MAX));
}

std::vector<Occurrence> occurrences_of(const std::vector<Event>& events,
                                       const std::vector<std::string>& names) {
  std::map<std::string_view, LabelNumber> numbers;
  for (std::size_t number = 0; number < names.size(); ++number) numbers.emplace(names[number], number);
  std::vector<Occurrence> occurrences;
  occurrences.reserve(events.size());
  for (const Event& event : events)
    occurrences.push_back(
        {event.first, event.last, numbers.contains(event.label) ? numbers[event.label] : no_label});
  return occurrences;
}

void count_hit(DetectionCounts& counts, std::uint64_t frame, std::uint64_t last_of_event) {
  const std::int64_t latency = static_cast<std::int64_t>(frame) - static_cast<std::int64_t>(last_of_event);
  ++counts.hits;
  --counts.misses;
  counts.total_latency += latency;
  counts.worst_latency = std::max(counts.worst_latency.value_or(latency), latency);
}

/// Detectors with shifted thresholds, which see the design's scores. They match each detection as it comes,
/// by the rule of `match_detections`, and so keep none.
class ShiftedDetectors {
 public:
  /// `none_found` are the counts of a detector that stays silent.
  ShiftedDetectors(const Detecting& detector, const std::vector<Occurrence>& occurrences,
                   const DetectionCounts& none_found)
      : by_label_(detector.labels().size()), grace_(grace_steps(occurrences, none_found.rate)) {
    for (const Occurrence& occurrence : occurrences) {
      if (occurrence.label < by_label_.size()) by_label_[occurrence.label].push_back(occurrence);
    }
    for (int step = -shifts_each_way; step <= shifts_each_way; ++step) {
      const double shift = widest_shift * step * std::abs(step) / (shifts_each_way * shifts_each_way);
      DetectorSettings settings = detector.settings();
      settings.thresholds.resize(by_label_.size());
      for (std::int32_t& threshold : settings.thresholds)
        threshold = saturated_score(threshold + shift * detector.full_score());
      detectors_.push_back({{shift, none_found}, settings, {}, std::vector<std::size_t>(by_label_.size())});
    }
  }

  void step(Scored now, std::uint64_t frame) {
    for (Shifted& detector : detectors_) {
      if (const auto peak = detector.picker.step(now, detector.settings)) count(detector, peak->label, frame);
    }
  }

  std::vector<CurvePoint> curve() const {
    std::vector<CurvePoint> points(detectors_.size());
    std::ranges::transform(detectors_, points.begin(), &Shifted::point);
    return points;
  }

 private:
  struct Shifted {
    CurvePoint point;
    DetectorSettings settings;
    PeakPicker picker;
    std::vector<std::size_t> awaited;  ///< For each label, its first occurrence that may still be hit.
  };

  void count(Shifted& detector, LabelNumber label, std::uint64_t frame) const {
    const std::vector<Occurrence>& own = by_label_[label];
    std::size_t& next = detector.awaited[label];
    while (next < own.size() && own[next].last + grace_ < frame) ++next;
    if (next < own.size() && own[next].first <= frame) {
      count_hit(detector.point.counts, frame, own[next++].last);
    } else {
      ++detector.point.counts.false_alarms;
    }
  }

  std::vector<std::vector<Occurrence>> by_label_;
  std::uint64_t grace_;
  std::vector<Shifted> detectors_;
};

void score_detections(Listening& heard, std::span<const Detection> detections,
                      std::span<const Occurrence> occurrences, DetectionCounts total) {
  const DetectionCounts of_one_label{.rate = heard.rate, .frames = heard.frames, .labels = 1};
  const auto counts_of = [&](const std::string& label) -> DetectionCounts& {
    return heard.by_label.try_emplace(label, of_one_label).first->second;
  };
  for (const auto& [label, threshold] : heard.thresholds) counts_of(label);
  for (const Event& event : heard.events) ++counts_of(event.label).misses;
  const auto hits = match_detections(detections, occurrences, grace_steps(occurrences, heard.rate));
  std::vector<bool> is_hit(occurrences.size());
  for (std::size_t at = 0; at < hits.size(); ++at) {
    Detected& detected = heard.detections[at];
    detected.event = hits[at];
    for (DetectionCounts* counts : {&total, &counts_of(detected.label)}) {
      if (detected.event) {
        is_hit[*detected.event] = true;
        count_hit(*counts, detected.frame, occurrences[*detected.event].last);
      } else {
        ++counts->false_alarms;
      }
    }
  }
  for (std::size_t event = 0; event < is_hit.size(); ++event) {
    if (!is_hit[event]) heard.missed.push_back(event);
  }
  heard.counts = total;
}

}  // namespace

void learn_stream(Driver& driver, const FrameSource& frames, std::span<const Event> events, Patterns& labels,
                  std::uint64_t first) {
  driver.clear_to_learn();
  std::size_t next = 0;
  FrameId before = no_frame;
  for (std::uint64_t frame = first; frame < first + frames.size(); ++frame) {
    while (next < events.size() && events[next].last < frame) ++next;
    FrameId label = no_frame;
    if (next < events.size() && events[next].first <= frame) {
      label = labels.frame_of(events[next].label, {});
      // Without a step of background between them, two events of one label would be one.
      if (events[next].first == frame && label == before) label = no_frame;
    }
    driver.learn_step(frames[frame - first], label);
    before = label;
  }
}

std::optional<Detected> detected_in(const Token& answer, std::uint64_t frame, const Detecting& detector,
                                    const Patterns& labels) {
  if (!answer.is_frame()) return std::nullopt;
  return Detected{frame, labels.name_of(answer.frame).value_or(""),
                  static_cast<double>(answer.best) / detector.full_score()};
}

std::map<std::string, double> thresholds_of(const Detecting& detector, const Patterns& labels) {
  std::map<std::string, double> thresholds;
  for (std::size_t number = 0; const std::string& name : label_names(detector, labels))
    thresholds[name] =
        static_cast<double>(detector.settings().thresholds.at(number++)) / detector.full_score();
  return thresholds;
}

void set_thresholds(Driver& driver, const Detecting& detector, const Workload& workload,
                    const std::map<std::string, double>& thresholds) {
  const std::vector<std::string> names = label_names(detector, *workload.us_patterns);
  DetectorSettings settings = detector.settings();
  for (const auto& [label, threshold] : thresholds) {
    const auto name = std::ranges::find(names, label);
    if (name == names.end())
      throw InputError(
          fmt::format("the label {} was not learned; {}", in_quotes(label), suggest(label, names)));
    if (std::isnan(threshold))
      throw InputError(fmt::format("the threshold of {} is not a number", in_quotes(label)));
    settings.thresholds.at(name - names.begin()) = saturated_score(threshold * detector.full_score());
  }
  driver.upload(detector.upload(settings), workload.patterns->frames());
}

void learn_stream(Driver& driver, const Stream& stream, const Experiment& experiment) {
  StreamReader reader(stream, experiment, example_copies(experiment.netlist));
  learn_stream(driver, {reader.size(), [&](std::size_t) { return reader.next(); }}, reader.events(),
               *experiment.workload->us_patterns, reader.first());
}

Listening listen(Driver& driver, const Detecting& detector, const Stream& stream,
                 const Experiment& experiment) {
  const Patterns& labels = *experiment.workload->us_patterns;
  StreamReader reader(stream, experiment, 1);
  Listening heard{.first = reader.first(),
                  .frames = reader.size(),
                  .rate = experiment.workload->stream.value_or(StreamEncoding{}).rate,
                  .thresholds = thresholds_of(detector, labels),
                  .frames_per_score = reader.size() / most_scores_kept + 1};
  if (stream.parts.size() == 1 && stream.examples.empty()) heard.source = stream.parts.front().source;
  if (stream.is_marked()) heard.events = reader.events();
  heard.scores.assign((heard.frames + heard.frames_per_score - 1) / heard.frames_per_score, std::nanf(""));
  const std::vector<Occurrence> occurrences = occurrences_of(heard.events, label_names(detector, labels));
  const DetectionCounts none_found{.misses = occurrences.size(),
                                   .rate = heard.rate,
                                   .frames = heard.frames,
                                   .labels = heard.thresholds.size()};
  ShiftedDetectors shifted(detector, occurrences, none_found);
  std::vector<Detection> detections;
  driver.clear();
  for (std::uint64_t step = 0; step < heard.frames; ++step) {
    const Token& answer = driver.show(reader.next()).answer;
    const Scored now{answer.label, answer.best};
    shifted.step(now, heard.first + step);
    if (auto detected = detected_in(answer, heard.first + step, detector, labels)) {
      detections.push_back({detected->frame, now});
      heard.detections.push_back(std::move(*detected));
    }
    float& best = heard.scores[step / heard.frames_per_score];
    if (now.label != no_label)
      best = std::fmax(best, static_cast<float>(now.score) / static_cast<float>(detector.full_score()));
  }
  if (!stream.is_marked()) return heard;
  score_detections(heard, detections, occurrences, none_found);
  heard.curve = shifted.curve();
  return heard;
}

}  // namespace tapline
