#include "sim/report/entry_charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "modules/core/text.hpp"
#include "sim/experiment/data.hpp"
#include "sim/output/captions.hpp"
#include "sim/output/place_origins.hpp"
#include "sim/report/chart_group.hpp"
#include "sim/report/page.hpp"
#include "sim/report/stream_charts.hpp"
#include "sim/run/driver.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

constexpr std::size_t least_charted_steps = 20;
constexpr std::size_t most_novelty_peaks = 10;
constexpr std::size_t most_charted_channels = 3;
constexpr std::size_t most_charted_labels = 32;

StepValues running_mean(const StepValues& values, std::size_t window) {
  StepValues means(values.size());
  double sum = 0;
  for (std::size_t at = 0; at < values.size(); ++at) {
    sum += values[at] - (at >= window ? values[at - window] : 0);
    means[at] = at + 1 >= window ? sum / static_cast<double>(window) : std::nan("");
  }
  return means;
}

template <typename Measure>
StepValues for_each_step(std::size_t steps, Measure measure) {
  StepValues values(steps);
  for (std::size_t step = 0; step < steps; ++step) values[step] = measure(step);
  return values;
}

StepValues novelties_of(const std::vector<Token>& answers) {
  return for_each_step(answers.size(), [&](std::size_t step) { return novelty_of(answers[step]); });
}

StepValues places_of(const std::vector<Token>& answers) {
  return for_each_step(answers.size(), [&](std::size_t step) {
    return answers[step].place == no_place ? std::nan("") : answers[step].place;
  });
}

/// The stretches of `window` steps with the highest mean novelty, highest first. Each is marked at its most
/// novel step.
std::vector<Mark> novelty_peaks(const StepValues& novelties, StepValues trend, std::size_t window) {
  std::fill_n(trend.begin(), window - 1, 0);
  std::vector<Mark> marks;
  while (marks.size() < most_novelty_peaks) {
    const std::size_t last = std::ranges::max_element(trend) - trend.begin();
    if (trend[last] < 1e-9) break;
    const std::size_t first = last + 1 - window;
    const auto stretch = std::span{novelties}.subspan(first, window);
    const std::size_t step = first + (std::ranges::max_element(stretch) - stretch.begin());
    marks.push_back({"peak of novelty",
                     "trend",
                     step,
                     {first, last},
                     fmt::format("number {}: a mean of {} over {} steps, and {} here", marks.size() + 1,
                                 with_three_digits(trend[last]), with_commas(window),
                                 with_three_digits(novelties[step]))});
    // Its slopes are no peaks of their own.
    for (std::size_t at = last - std::min(last, 2 * window); at < std::min(last + 2 * window, trend.size());
         ++at)
      trend[at] = 0;
  }
  return marks;
}

/// A distance matrix as a picture: a column per frame shown, and a row per frame learned, the first at the
/// bottom. The closest pair is white. Long sequences are sampled.
std::string distance_picture(const FrameStore& frames, const Sequence& shown, const Sequence& learned) {
  constexpr std::size_t longest_side = 96;
  const Shape shape{std::min(shown.size(), longest_side), std::min(learned.size(), longest_side)};
  const StepValues distances = for_each_step(shape.pixels(), [&](std::size_t at) {
    const Pixels a = frames[shown[at % shape.width * shown.size() / shape.width]];
    const Pixels b = frames[learned[(shape.height - 1 - at / shape.width) * learned.size() / shape.height]];
    return std::sqrt(std::transform_reduce(a.begin(), a.end(), b.begin(), 0, std::plus{},
                                           [](int x, int y) { return std::abs(x - y); }));
  });
  const auto [least, most] = std::ranges::minmax(distances);
  std::vector<std::uint8_t> greys(distances.size());
  std::ranges::transform(distances, greys.begin(), [&](double distance) {
    return 255 - Scale{least, most + 1}.pixel(distance) * 3 / 4;
  });
  return png_url(greys, shape);
}

/// The frames that really followed each step of a forecast.
struct Truth {
  const Sequence& frames;
  Excerpt source;                      ///< Set if the frames come from `data`.
  std::vector<std::size_t> positions;  ///< In `frames`, for each answer that has one.
};

class Charts {
 public:
  explicit Charts(const Experiment& experiment)
      : origins_(experiment),
        workload_(*experiment.workload),
        scales_(workload_.us_scales()),
        lag_(lag_of(experiment.netlist)) {}

  void add(const Predict& predict, const PredictionResult& result) {
    const Cue& cue = predict.cue;
    // A cue at another pace is drawn as it was shown.
    const bool is_as_written = cue.pace == Pace{} && cue.hold.last == 1;
    Truth truth{is_as_written ? cue.frames : Sequence(result.cue), is_as_written ? cue.source : Excerpt{}};
    if (workload_.us_patterns == workload_.patterns) truth.positions.resize(result.cue.size() - lag_);
    std::iota(truth.positions.begin(), truth.positions.end(), lag_);
    add_series(result.answers, truth);
  }

  void add(const Evaluate& evaluate, const Trace& trace) {
    const auto& [sequence, source] = evaluate.given[trace.test];
    if (sequence.has_label()) {
      add_recording(trace, evaluate.given[trace.test]);
      return;
    }
    const bool has_own_us = !sequence.us.empty();
    add_series(trace.answers,
               {has_own_us ? sequence.us : sequence.cs,
                has_own_us ? Excerpt{} : source,
                {trace.positions.begin() + static_cast<std::ptrdiff_t>(lag_), trace.positions.end()}});
  }

  const std::string& html() const { return html_; }

 private:
  double value_of(FrameId frame, std::size_t pixel, const Truth& truth) const {
    if (frame == no_frame) return std::nan("");
    const Scales& scales = truth.source.set ? truth.source.set->scales : scales_;
    return scale_of(scales, pixel).value(workload_.us_patterns->frames()[frame][pixel]);
  }

  double true_value(const Truth& truth, std::size_t step, std::size_t pixel) const {
    if (step >= truth.positions.size()) return std::nan("");
    const std::size_t position = truth.positions[step];
    return truth.source.set ? value_in(truth.source, position, pixel)
                            : value_of(truth.frames[position], pixel, truth);
  }

  std::vector<Chart> forecasts(const std::vector<Token>& answers, const Truth& truth) const {
    if (scales_.empty()) return {};
    const Shape shape = workload_.us_patterns->shape();
    std::vector<Chart> charts;
    for (std::size_t pixel = 0; shape.height == 1 && pixel < std::min(shape.width, most_charted_channels);
         ++pixel) {
      const auto recorded = [&](std::size_t step) { return true_value(truth, step, pixel); };
      const auto forecast = [&](std::size_t step) { return value_of(answers[step].frame, pixel, truth); };
      charts.push_back(
          {shape.width == 1 ? "Forecast"
                            : fmt::format("Forecast of channel {} of {}", pixel + 1, shape.width),
           {Curve{"recorded", "recorded", for_each_step(answers.size(), recorded)},
            Curve{"forecast one step ahead", "forecast", for_each_step(answers.size(), forecast)}}});
    }
    if (shape.height == 1) return charts;
    const auto error = [&](std::size_t step) {
      double sum = 0;
      for (std::size_t pixel = 0; pixel < shape.pixels(); ++pixel)
        sum += std::abs(value_of(answers[step].frame, pixel, truth) - true_value(truth, step, pixel));
      return sum / static_cast<double>(shape.pixels());
    };
    return {Chart{.title = "Error of the forecast",
                  .curves = {Curve{"mean over the pixels", "forecast", for_each_step(answers.size(), error)}},
                  .starts_at_zero = true}};
  }

  void add_series(const std::vector<Token>& answers, const Truth& truth) {
    if (answers.size() < least_charted_steps) return;
    const bool is_in_step = truth.source.set != nullptr && truth.source.size == answers.size();
    std::vector<Chart> charts = forecasts(answers, truth);
    const StepValues novelties = novelties_of(answers);
    const std::size_t window = std::max<std::size_t>(answers.size() / 100, 5);
    const StepValues trend = running_mean(novelties, window);
    charts.push_back({.title = "Novelty",
                      .curves = {Curve{"at each step", "recorded", novelties},
                                 Curve{"mean of the last " + with_commas(window), "trend", trend}},
                      .note = "0 means an exact match with what was learned.",
                      .starts_at_zero = true});
    charts.push_back({"Alignment",
                      {Curve{"the learned place that fits best", "dots", places_of(answers)}},
                      "A rising line means that the input follows one stretch of what was learned."});
    TimeAxis axis = TimeAxis::of_steps(is_in_step ? frames_in(truth.source).first + lag_ : 0);
    if (is_in_step) axis = axis_of(times_of(truth.source), lag_, axis);
    html_ += chart_group_html({.steps = answers.size(),
                               .axis = std::move(axis),
                               .charts = std::move(charts),
                               .marks = novelty_peaks(novelties, trend, window)});
  }

  /// Charts how a recording aligns with the learned one that matched it best.
  void add_recording(const Trace& trace, const TestSequence& test) {
    const Token& verdict = trace.answers.back();
    const Patterns& labels = *workload_.us_patterns;
    Chart chart{fmt::format("Alignment of {}: {}, answered {}", Moment{&test.sequence, trace.test}.name(),
                            labels.name_of(test.sequence.label).value_or("?"),
                            verdict.is_frame() ? labels.name_of(verdict.frame).value_or("?")
                                               : shown_content(verdict.content)),
                {Curve{"the learned place that fits best", "dots", places_of(trace.answers)}}};
    if (const std::optional<Moment> match = origins_.of(verdict.place)) {
      const Sequence& learned = match->sequence->cs;
      chart.curves.front().values = for_each_step(trace.answers.size(), [&](std::size_t step) {
        const std::optional<Moment> own = origins_.of(trace.answers[step].place);
        return own && own->sequence == match->sequence ? static_cast<double>(own->position) : std::nan("");
      });
      Sequence shown(trace.positions.size());
      std::ranges::transform(trace.positions, shown.begin(),
                             [&](std::size_t at) { return test.sequence.cs[at]; });
      chart.rows = learned.size();
      chart.backdrop = distance_picture(workload_.patterns->frames(), shown, learned);
      chart.curves.front().name = "best of all places";
      chart.note =
          fmt::format("Rows are the frames of {}. Lighter cells mark more similar frames.", match->name());
    }
    html_ += chart_group_html({.steps = trace.answers.size(), .charts = {std::move(chart)}});
  }

  PlaceOrigins origins_;
  const Workload& workload_;
  Scales scales_;
  std::size_t lag_;
  std::string html_;
};

/// Each cell is shaded by its share of the row.
TemplateData matrix_data(const Confusion& confusion) {
  const TextRows texts = confusion_rows(confusion, most_charted_labels);
  if (texts.empty()) return false;
  TemplateData headings = template_list();
  for (const std::string& heading : texts.front()) headings.push_back(heading);
  TemplateData rows = template_list();
  auto text = texts.begin();
  for (const auto& [truth, answers] : confusion.counts) {
    ++text;
    std::uint64_t total = 0;
    for (const auto& answer : answers) total += answer.second;
    TemplateData cells = template_list();
    for (std::size_t answer = 0; answer < confusion.names.size(); ++answer) {
      const std::uint64_t shade = answers.contains(answer) ? 15 + 45 * answers.at(answer) / total : 0;
      cells.push_back(TemplateObject{{"text", (*text)[answer + 1]},
                                     {"style", answer == truth ? "hit" : "miss"},
                                     {"shade", std::to_string(shade)}});
    }
    rows.push_back(TemplateObject{{"label", text->front()}, {"cells", cells}});
  }
  return TemplateObject{{"headings", headings}, {"rows", rows}};
}

}  // namespace

std::string charts_html(const Experiment& experiment, const EntryResult& result, const Confusion& confusion) {
  Charts charts(experiment);
  const auto& action = experiment.workload->script[result.entry].action;
  if (const auto* predict = std::get_if<Predict>(&action))
    charts.add(*predict, static_cast<const PredictionResult&>(result));
  if (const auto* evaluate = std::get_if<Evaluate>(&action)) {
    const auto& evaluation = static_cast<const EvaluationResult&>(result);
    if (evaluation.listening) return stream_charts_html(*evaluation.listening);
    for (const Trace& trace : evaluation.traces) charts.add(*evaluate, trace);
  }
  const std::string mistakes =
      confusion.names.size() > most_charted_labels ? commonest_mistakes(confusion) : "";
  return std::string{trimmed(
      render_template("run_charts.html", TemplateObject{{"matrix", matrix_data(confusion)},
                                                        {"mistakes", text_if(!mistakes.empty(), mistakes)},
                                                        {"charts", charts.html()}}))};
}

}  // namespace tapline
