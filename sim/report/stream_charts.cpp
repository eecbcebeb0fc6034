#include "sim/report/stream_charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "sim/experiment/data.hpp"
#include "sim/report/page.hpp"
#include "sim/text/json.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

constexpr std::size_t most_charted_thresholds = 12;

/// `3:07.25`, or `1:03:07`, as time_axis.js writes it.
std::string clock_text(double seconds) {
  const std::int64_t hundredths = std::llround(seconds * 100);
  const std::int64_t minutes = hundredths / 6000;
  const std::string start =
      minutes < 60 ? std::to_string(minutes) : fmt::format("{}:{:02}", minutes / 60, minutes % 60);
  return fmt::format("{}:{:05.2f}", start, static_cast<double>(hundredths % 6000) / 100);
}

TimeAxis axis_of(const Listening& listening) {
  TimeAxis axis = TimeAxis::of_steps(listening.first);
  if (listening.rate > 0) {
    axis.unit = "seconds";
    axis.time = [&](std::uint64_t step) { return *listening.seconds_at(listening.first + step); };
    axis.text = [time = axis.time](std::uint64_t step) { return clock_text(time(step)); };
  }
  if (listening.source.set == nullptr) return axis;
  RowTimes times = times_of(listening.source);
  return times.heading.empty() ? axis : tapline::axis_of(std::move(times), 0, axis);
}

class StreamCharts {
 public:
  explicit StreamCharts(const Listening& listening) : listening_(listening) {}

  ChartGroup group() const {
    ChartGroup group{.steps = listening_.frames, .axis = axis_of(listening_)};
    Chart chart{"Scores", {scores()}, "A dashed line is a label's threshold.", true};
    if (listening_.frames_per_score > 1)
      chart.note +=
          fmt::format(" Each point is the highest of {} steps.", with_commas(listening_.frames_per_score));
    if (listening_.thresholds.size() <= most_charted_thresholds) chart.levels = listening_.thresholds;
    if (listening_.counts) {
      add_detections("hit", "hit", true, chart, group);
      add_detections("false alarm", "false-alarm", false, chart, group);
      add_events(group);
    } else {
      add_detections("detection", "hit", false, chart, group);
    }
    std::ranges::sort(group.marks, {}, &Mark::step);
    group.charts = {std::move(chart)};
    return group;
  }

 private:
  StepSpan span_of(const Event& event) const {
    return {event.first - listening_.first, event.last - listening_.first};
  }

  Curve scores() const {
    Curve curve{"best score", "recorded", {listening_.scores.begin(), listening_.scores.end()}};
    for (std::size_t at = 0; listening_.frames_per_score > 1 && at < curve.values.size(); ++at)
      curve.steps.push_back(at * listening_.frames_per_score);
    return curve;
  }

  void add_detections(const std::string& kind, const std::string& style, bool are_hits, Chart& chart,
                      ChartGroup& group) const {
    Curve dots{kind, "dots " + style, {}};
    for (const Detected& detected : listening_.detections) {
      if (detected.event.has_value() != are_hits) continue;
      const std::uint64_t step = detected.frame - listening_.first;
      dots.values.push_back(detected.score);
      dots.steps.push_back(step);
      dots.tags.push_back(detected.label);
      const std::uint64_t start = are_hits ? span_of(listening_.events[*detected.event]).front() : step;
      group.marks.push_back(
          {kind,
           style,
           step,
           {start, step},
           fmt::format("{}, with a score of {}", detected.label, with_four_digits(detected.score))});
    }
    chart.curves.insert(chart.curves.begin() + 1, std::move(dots));
  }

  void add_events(ChartGroup& group) const {
    Band found{"event that was found", "hit"};
    Band missed{"missed event", "miss"};
    for (std::size_t number = 0; number < listening_.events.size(); ++number) {
      const Event& event = listening_.events[number];
      const bool is_missed = std::ranges::binary_search(listening_.missed, number);
      (is_missed ? missed : found).spans.push_back(span_of(event));
      if (is_missed)
        group.marks.push_back({"miss", "miss", span_of(event).front(), span_of(event), event.label});
    }
    group.bands = {std::move(found), std::move(missed)};
  }

  const Listening& listening_;
};

std::string trade_off_html(const Listening& listening) {
  if (listening.curve.empty() || listening.events.empty()) return "";
  const bool has_rate = listening.rate > 0;
  const auto point_of = [&](const DetectionCounts& counts) {
    return std::array{
        counts.false_alarms_per_hour_and_label().value_or(static_cast<double>(counts.false_alarms)),
        counts.hit_rate().value_or(0)};
  };
  const std::string json = json_text([&](JsonWriter& writer) {
    writer.object([&] {
      writer.add("title", has_rate ? "false alarms per hour and label" : "false alarms");
      writer.key("fitted").list(point_of(*listening.counts));
      writer.key("curve").list(listening.curve, [&](const CurvePoint& point) {
        const auto [false_alarms, hit_rate] = point_of(point.counts);
        writer.list(std::array{false_alarms, hit_rate, point.shift});
      });
    });
  });
  return render_template("run_trade_off.html", TemplateData{"json", json_for_script(json)});
}

}  // namespace

TimeAxis axis_of(RowTimes times, std::size_t first, TimeAxis otherwise) {
  if (times.values.size() < 2 || !std::ranges::is_sorted(times.values)) return otherwise;
  for (std::size_t more = 0; more < first; ++more)
    times.values.push_back(2 * times.values.back() - times.values[times.values.size() - 2]);
  const auto shared = std::make_shared<const RowTimes>(std::move(times));
  return {shared->unit == RowTimes::Unit::date ? "date" : "number",
          [=](std::uint64_t step) { return shared->values.at(first + step); },
          [=](std::uint64_t step) { return shared->text(first + step); }};
}

std::string stream_charts_html(const Listening& listening) {
  if (listening.frames == 0) return "";
  return chart_group_html(StreamCharts(listening).group()) + trade_off_html(listening);
}

}  // namespace tapline
