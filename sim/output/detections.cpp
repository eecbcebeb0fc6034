#include "sim/output/detections.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/experiment/data.hpp"
#include "sim/output/captions.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline {
namespace {

void add_counts(JsonWriter& json, const std::optional<DetectionCounts>& known) {
  const DetectionCounts counts = known.value_or(DetectionCounts{});
  const auto if_known = [&](std::uint64_t count) { return known ? std::optional{count} : std::nullopt; };
  json.add("hits", if_known(counts.hits));
  json.add("misses", if_known(counts.misses));
  json.add("false_alarms", if_known(counts.false_alarms));
  json.add("hit_rate", counts.hit_rate());
  json.add("f1", counts.f1());
  json.add("false_alarms_per_hour", counts.false_alarms_per_hour());
  json.add("false_alarms_per_hour_and_label", counts.false_alarms_per_hour_and_label());
  json.key("latency").object([&] {
    json.add("mean_frames", counts.mean_latency());
    json.add("worst_frames", counts.worst_latency);
    json.add("mean_seconds", counts.in_seconds(counts.mean_latency()));
    json.add("worst_seconds", counts.in_seconds(counts.worst_latency));
  });
}

/// Empty unless the data has a column of times.
std::string own_time(const Listening& heard, std::uint64_t frame) {
  if (heard.source.set == nullptr || heard.source.set->recordings.times.values.empty()) return "";
  return heard.source.set->recordings.times.text(recording_of(heard.source).first + frame);
}

std::string latency_words(const DetectionCounts& counts) {
  const std::optional<double> frames = counts.mean_latency();
  if (!frames) return "";
  const std::optional<double> seconds = counts.in_seconds(frames);
  return seconds ? fmt::format("{:.2f} s", *seconds) : fmt::format("{:.1f} frames", *frames);
}

}  // namespace

void add_listening(JsonWriter& json, const Listening& heard) {
  json.key("stream").object([&] {
    json.add("first", heard.first);
    json.add("frames", heard.frames);
    json.add("rate", heard.rate > 0 ? std::optional{heard.rate} : std::nullopt);
    json.add("seconds",
             heard.rate > 0 ? std::optional{static_cast<double>(heard.frames) / heard.rate} : std::nullopt);
  });
  add_counts(json, heard.counts);
  json.add("thresholds", heard.thresholds);
  json.key("labels").object([&] {
    for (const auto& entry : heard.by_label)
      json.key(entry.first).object([&] { add_counts(json, entry.second); });
  });
  json.key("detections").list(heard.detections, [&](const Detected& detected) {
    json.object([&] {
      json.add("frame", detected.frame);
      json.add("seconds", heard.seconds_at(detected.frame));
      json.add_or_null("time", own_time(heard, detected.frame));
      json.add("label", detected.label);
      json.add("score", detected.score);
      json.add("hit", heard.counts ? std::optional{detected.event.has_value()} : std::nullopt);
      json.add("event", detected.event);
    });
  });
  std::size_t number = 0;
  json.key("events").list(heard.events, [&](const Event& event) {
    json.object([&] {
      json.add("first", event.first);
      json.add("last", event.last);
      json.add("label", event.label);
      json.add("hit", !std::ranges::binary_search(heard.missed, number++));
    });
  });
  json.key("curve").list(heard.curve, [&](const CurvePoint& point) {
    json.object([&] {
      json.add("shift", point.shift);
      json.add("hits", point.counts.hits);
      json.add("false_alarms", point.counts.false_alarms);
    });
  });
}

std::string length_words(std::uint64_t frames, double rate) {
  if (rate == 0) return counted(frames, "frame");
  const double seconds = static_cast<double>(frames) / rate;
  if (seconds < 120) return with_three_digits(seconds) + " s";
  return seconds < 7200 ? with_three_digits(seconds / 60) + " min" : with_three_digits(seconds / 3600) + " h";
}

std::string listening_outcome(const Listening& heard, Seen seen) {
  const std::string length = length_words(heard.frames, heard.rate);
  if (!heard.counts) return fmt::format("{} in {}", counted(heard.detections.size(), "detection"), length);
  const DetectionCounts& counts = *heard.counts;
  std::string text = fmt::format("on {} of {}: ", length, data_words(seen));
  if (!heard.events.empty()) {
    text += fmt::format("{} of {} hit ({}), {} missed, ", with_commas(counts.hits),
                        counted(heard.events.size(), "event"), percent(counts.hits, heard.events.size()),
                        with_commas(counts.misses));
  }
  text += counted(counts.false_alarms, "false alarm");
  if (const auto rate = counts.false_alarms_per_hour_and_label(); rate && counts.false_alarms > 0)
    text += fmt::format(" ({} per hour and label)", with_three_digits(*rate));
  if (counts.hits > 0)
    text += fmt::format("; F1 {:.3f}; a mean latency of {}", counts.f1().value_or(0), latency_words(counts));
  return text;
}

TextRows listening_rows(const Listening& heard, std::size_t most) {
  TextRows rows;
  for (const auto& [label, counts] : heard.by_label) {
    const auto threshold = heard.thresholds.find(label);
    rows.push_back(
        {printable(label), with_commas(counts.hits), with_commas(counts.misses),
         with_commas(counts.false_alarms), latency_words(counts),
         threshold == heard.thresholds.end() ? "not learned" : fmt::format("{:.3f}", threshold->second)});
  }
  for (std::size_t at = 0; !heard.counts && at < std::min(most, heard.detections.size()); ++at) {
    const Detected& detected = heard.detections[at];
    std::string time = own_time(heard, detected.frame);
    if (const auto seconds = heard.seconds_at(detected.frame); seconds && time.empty())
      time = fmt::format("{:.2f} s", *seconds);
    rows.push_back({printable(detected.label), with_commas(detected.frame), time,
                    fmt::format("{:.3f}", detected.score)});
  }
  if (rows.empty()) return {};
  using Row = std::vector<std::string>;
  const Row heading = heard.counts ? Row{"label", "hits", "misses", "false alarms", "latency", "threshold"}
                                   : Row{"label", "frame", "time", "score"};
  if (const std::size_t all = heard.counts ? heard.by_label.size() : heard.detections.size(); all > most) {
    rows.resize(most);
    rows.emplace_back(heading.size()).front() = fmt::format("… {} more in --json", with_commas(all - most));
  }
  rows.insert(rows.begin(), heading);
  return rows;
}

std::string label_track(const Listening& heard) {
  std::string text = heard.rate > 0 ? "" : "first\tlast\tlabel\n";
  for (const Detected& detected : heard.detections) {
    std::string label = detected.label;
    std::ranges::replace_if(label, [](unsigned char letter) { return letter < ' '; }, ' ');
    const std::optional<double> seconds = heard.rate > 0 ? heard.seconds_at(detected.frame) : std::nullopt;
    text += fmt::format("{0}\t{0}\t{1}\n",
                        seconds ? fmt::format("{:.6f}", *seconds) : std::to_string(detected.frame), label);
  }
  return text;
}

}  // namespace tapline
