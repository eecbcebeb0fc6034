#include "sim/report/chart_group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "sim/report/page.hpp"
#include "sim/text/json.hpp"
#include "sim/text/numbers.hpp"

namespace tapline {
namespace {

constexpr std::size_t most_values_in_group = 400'000;
constexpr std::size_t most_time_knots = 50'000;
constexpr std::size_t most_marks_of_a_kind = 2'000;
constexpr std::size_t most_spans = 20'000;
constexpr int charted_digits = 6;

/// The positions of the lowest and the highest of each `stride` values, so that no spike is lost.
std::vector<std::size_t> extremes_of(const StepValues& values, std::size_t stride) {
  std::vector<std::size_t> kept;
  for (std::size_t first = 0; first < values.size(); first += stride) {
    std::size_t low = first;
    std::size_t high = first;
    for (std::size_t at = first; at < std::min(first + stride, values.size()); ++at) {
      if (std::isnan(values[low]) || values[at] < values[low]) low = at;
      if (std::isnan(values[high]) || values[at] > values[high]) high = at;
    }
    kept.push_back(std::min(low, high));
    if (low != high) kept.push_back(std::max(low, high));
  }
  return kept;
}

/// A thinned value takes about twice the room, since its step is written too.
std::size_t stride_for(std::size_t values, std::size_t most) {
  return values <= most ? 1 : 4 * values / most;
}

void write_curve(JsonWriter& json, const Curve& curve, std::size_t most_values) {
  const std::size_t stride = stride_for(curve.values.size(), most_values);
  const std::vector<std::size_t> kept = extremes_of(curve.values, stride);
  json.object([&] {
    json.add("name", curve.name);
    json.add("style", curve.style);
    json.key("values").list(kept, [&](std::size_t at) { json.rounded(curve.values[at], charted_digits); });
    if (stride > 1 || !curve.steps.empty())
      json.key("steps").list(kept,
                             [&](std::size_t at) { json.value(curve.steps.empty() ? at : curve.steps[at]); });
    if (!curve.tags.empty()) json.key("tags").list(kept, [&](std::size_t at) { json.value(curve.tags[at]); });
  });
}

/// The steps at which the spacing of the times changes, and the two ends.
void write_axis(JsonWriter& json, const TimeAxis& axis, std::uint64_t steps) {
  std::vector<std::uint64_t> knots{0};
  for (std::uint64_t step = 1; step + 1 < steps; ++step) {
    const double before = axis.time(step) - axis.time(step - 1);
    if (std::abs(axis.time(step + 1) - axis.time(step) - before) > 1e-3 * before) knots.push_back(step);
  }
  const std::size_t stride = 1 + knots.size() / most_time_knots;
  std::vector<std::array<double, 2>> pairs;
  for (std::size_t at = 0; at < knots.size(); at += stride)
    pairs.push_back({static_cast<double>(knots[at]), axis.time(knots[at])});
  pairs.push_back({static_cast<double>(steps - 1), axis.time(steps - 1)});
  json.object([&] {
    json.add("unit", axis.unit);
    json.key("knots").list(pairs, [&](const auto& pair) { json.list(pair); });
  });
}

void write_group(JsonWriter& json, const ChartGroup& group, std::size_t most_values) {
  const auto write_band = [&](const Band& band) {
    json.add("style", band.style);
    json.key("spans").list(std::span{band.spans}.first(std::min(band.spans.size(), most_spans)),
                           [&](const StepSpan& span) { json.list(span); });
  };
  const auto write_chart = [&](const Chart& chart) {
    json.add("startsAtZero", chart.starts_at_zero);
    json.add("rows", chart.rows);
    json.add("levels", chart.levels);
    json.add("backdrop", chart.backdrop);
    json.key("curves").list(chart.curves, [&](const Curve& curve) { write_curve(json, curve, most_values); });
  };
  json.object([&] {
    json.add("steps", group.steps);
    write_axis(json.key("axis"), group.axis, group.steps);
    json.key("bands").list(group.bands, [&](const Band& band) { json.object([&] { write_band(band); }); });
    json.key("charts").list(group.charts,
                            [&](const Chart& chart) { json.object([&] { write_chart(chart); }); });
  });
}

TemplateData marks_data(const ChartGroup& group) {
  if (group.marks.empty()) return false;
  std::map<std::string, std::size_t> counts;
  TemplateData marks = template_list();
  bool is_cut = false;
  for (const Mark& mark : group.marks) {
    if (++counts[mark.kind] > most_marks_of_a_kind) {
      is_cut = true;
      continue;
    }
    marks.push_back(TemplateObject{{"kind", mark.kind},
                                   {"style", mark.style},
                                   {"first", std::to_string(mark.span.front())},
                                   {"last", std::to_string(mark.span.back())},
                                   {"time", group.axis.text(mark.step)},
                                   {"text", mark.text}});
  }
  TemplateData kinds = template_list();
  if (counts.size() > 1) kinds.push_back(TemplateObject{{"kind", ""}, {"text", "anything"}});
  for (const auto& [kind, count] : counts)
    kinds.push_back(
        TemplateObject{{"kind", kind}, {"text", fmt::format("{} ({})", kind, with_commas(count))}});
  const std::string left_out =
      fmt::format("Only the first {} of each kind are listed.", with_commas(most_marks_of_a_kind));
  return TemplateObject{{"kinds", kinds}, {"marks", marks}, {"left_out", text_if(is_cut, left_out)}};
}

TemplateData chart_data(const Chart& chart, const std::vector<Band>& bands) {
  TemplateData keys = template_list();
  for (const Curve& curve : chart.curves)
    keys.push_back(TemplateObject{{"name", curve.name}, {"style", curve.style}});
  for (const Band& band : bands)
    keys.push_back(TemplateObject{{"name", band.name}, {"style", "band " + band.style}});
  return TemplateObject{
      {"title", chart.title}, {"note", text_if(!chart.note.empty(), chart.note)}, {"keys", keys}};
}

bool has_no_value(const Chart& chart) {
  return chart.rows == 0 && std::ranges::all_of(chart.curves, [](const Curve& curve) {
           return std::ranges::all_of(curve.values, [](double value) { return std::isnan(value); });
         });
}

}  // namespace

TimeAxis TimeAxis::of_steps(std::uint64_t first) {
  return {"step", [first](std::uint64_t step) { return static_cast<double>(first + step); },
          [first](std::uint64_t step) { return "step " + with_commas(first + step); }};
}

std::string chart_group_html(ChartGroup group) {
  std::erase_if(group.charts, has_no_value);
  if (group.charts.empty()) return "";
  TemplateData charts = template_list();
  std::size_t dense_curves = 0;
  for (const Chart& chart : group.charts) {
    charts.push_back(chart_data(chart, group.bands));
    for (const Curve& curve : chart.curves) dense_curves += curve.steps.empty() ? 1 : 0;
  }
  const std::size_t most_values = most_values_in_group / std::max<std::size_t>(dense_curves, 1);
  const std::size_t stride = dense_curves > 0 ? stride_for(group.steps, most_values) : 1;
  const std::string thinned =
      fmt::format("Of each {} steps, the page keeps the lowest and the highest value.", with_commas(stride));
  const std::string json = json_text([&](JsonWriter& writer) { write_group(writer, group, most_values); });
  return render_template("run_chart_group.html", TemplateObject{{"square", group.charts.front().rows > 0},
                                                                {"json", json_for_script(json)},
                                                                {"charts", charts},
                                                                {"thinned", text_if(stride > 1, thinned)},
                                                                {"list", marks_data(group)}});
}

std::vector<std::string> chart_scripts() {
  return {"chart.min.js", "chart_style.js", "time_axis.js", "run_charts.js"};
}

}  // namespace tapline
