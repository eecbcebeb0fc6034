#include <fmt/format.h>

#include "modules/core/text.hpp"
#include "sim/report/page.hpp"
#include "sim/sweep/plan/plan.hpp"
#include "sim/sweep/results/digest.hpp"
#include "sim/sweep/results/publish.hpp"
#include "sim/text/json.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline::sweeps {
namespace {

void write_coordinates(JsonWriter& json, const Coordinates& at) {
  json.list(at, [&](std::uint32_t value) { value == as_in_base ? json.value(-1) : json.value(value); });
}

void write_measure(JsonWriter& json, const Measure& measure) {
  json.object([&] {
    json.add("name", measure.name);
    json.add("title", measure.title);
    json.add("isCost", measure.is_cost);
    json.add("inTable", measure.in_report_table);
    json.add("moreIsBetter", measure.more_is_better);
    json.add("isYesOrNo", measure.is_yes_or_no);
  });
}

void write_axis(JsonWriter& json, const Axis& axis) {
  json.object([&] {
    json.add("key", axis.key);
    json.add("isDesign", axis.role == Axis::Role::design);
    json.add("isSeed", axis.role == Axis::Role::seed);
    json.key("values").list(axis.values, [&](const Axis::Value& value) {
      json.object([&] {
        json.add("text", printable(value.text));
        json.add("option", set_option(axis.key + "=" + value.yaml));
      });
    });
  });
}

void write_choices(JsonWriter& json, const Choices& choices) {
  json.object([&] {
    json.key("fronts").list(choices.fronts, [&](const auto& front) { json.list(front); });
    json.key("overallFront").list(choices.overall_front);
    json.add("costsNothing", choices.spread == Choices::Spread::none);
    json.add("costsTheSame", choices.spread == Choices::Spread::equal);
  });
}

/// `first` is the outcome of its first seed.
void write_report_mean(JsonWriter& json, const Mean& mean, const PointOutcome& first) {
  json.object([&] {
    write_coordinates(json.key("at"), mean.at);
    json.add("condition", mean.condition);
    json.key("points").list(mean.points);
    json.add("target", first.target);
    json.add("evaluatedOn", first.evaluated_on);
    json.key("misses").list(mean.misses, [&](const Miss& miss) { json.tuple(miss.name, miss.reason); });
    if (mean.declines) json.key("declines").tuple(mean.declines->name, mean.declines->reason);
    json.key("areas").list(first.areas, [&](const auto& area) { json.tuple(area.first, area.second); });
    if (mean.points.size() == 1) return;
    json.key("values").list(mean.values, [&](const Average& value) { json.shortest(value.mean); });
    json.key("margins").list(mean.values, [&](const Average& value) { json.shortest(value.margin); });
  });
}

void write_report_point(JsonWriter& json, const Coordinates& at, const PointOutcome& outcome) {
  json.object([&] {
    write_coordinates(json.key("at"), at);
    json.add("status", outcome.status);
    json.add("message", outcome.message);
    json.key("values").list(outcome.values, [&](double value) { json.shortest(value); });
  });
}

/// The warnings from checking the plan, then those in the column `message`.
TemplateData warnings_of(const Plan& plan, const SweepResults& results) {
  constexpr std::size_t most_warnings = 10;
  std::map<std::string, std::size_t> points;
  for (const PointOutcome& outcome : results.outcomes) {
    if (outcome.ok() && !outcome.message.empty()) ++points[outcome.message];
  }
  std::vector<std::string> of_points;
  of_points.reserve(points.size());
  for (const auto& [message, count] : points)
    of_points.push_back(fmt::format("{} with a warning: {}", counted(count, "point"), message));
  TemplateData list = template_list();
  for (const auto& some : {plan.warnings, of_points}) {
    for (const std::string& warning : at_most(most_warnings, some)) list.push_back(warning);
  }
  return list;
}

void write_search(JsonWriter& json, const Plan& plan, const SweepResults& results) {
  json.key("best").list(best_of_each_topology(plan, results), [&](const auto& row) { json.list(row); });
  const std::optional<std::size_t> closest = closest_design(plan, results);
  json.add("closest", closest);
  const std::optional<std::size_t> shown = closest ? closest : results.choices[area_measure].overall;
  json.add("export", shown ? export_command(plan, results, results.means[*shown]) : "");
}

/// What assets/sweep_data.js reads: far shorter than results.json, and with the fronts for every cost.
void write_report_data(JsonWriter& json, const Plan& plan, const SweepResults& results) {
  constexpr auto lines = JsonWriter::Layout::line_per_item;
  const Goal& goal = plan.goal;
  json.begin_object(lines);
  json.add("hasBounds", !goal.bounds.empty());
  json.add("requirements", requirements_text(plan, results));
  json.add("mixesFamilies", plan.mixes_families());
  json.add("curves", plan.curves);
  if (plan.is_search()) json.key("search").object([&] { write_search(json, plan, results); });
  json.add("leastRate", goal.bounds.contains(rate_measure) ? goal.bounds.at(rate_measure) : no_number);
  json.key("routes").list(results.routes, [&](const auto& route) {
    json.object([&] {
      json.add("point", route.first);
      json.add("text", routed_text(results, route.first));
    });
  });
  json.add("target", goal.accuracy);
  json.add("cost", goal.cost);
  json.add("command", plan.command({}));
  json.key("measures").list(measures, [&](const Measure& measure) { write_measure(json, measure); });
  json.key("axes").list(plan.axes, [&](const Axis& axis) { write_axis(json, axis); });
  json.key("conditions").list(results.conditions, [&](const Coordinates& at) {
    write_coordinates(json, at);
  });
  json.key("choices").list(results.choices, [&](const Choices& choices) { write_choices(json, choices); });
  json.add("accuracyMeasure", accuracy_measure);
  json.add("tieMeasure", tie_measure);
  json.key("means").begin_list(lines);
  for (const Mean& mean : results.means) write_report_mean(json, mean, results.outcomes[mean.points.front()]);
  json.end_list();
  json.key("points").begin_list(lines);
  for (std::size_t point = 0; point < plan.points.size(); ++point)
    write_report_point(json, plan.points[point].at, results.outcomes[point]);
  json.end_list();
  json.end_object();
}

}  // namespace

std::string sweep_report(const Plan& plan, const SweepResults& results) {
  const std::string name = plan.file.substr(folder_part(plan.file).size());
  TemplateData data;
  data.set("name", name);
  const std::string verb = plan.is_search() ? "search" : "sweep";
  data.set("verb", verb);
  data.set("base", plan.base);
  data.set("warnings", warnings_of(plan, results));
  const std::string json = json_text([&](JsonWriter& writer) { write_report_data(writer, plan, results); });
  const std::string script =
      R"(<script id="sweep" type="application/json">)" + json_for_script(json) + "</script>";
  return render_page({.title = name + ": a tapline " + verb,
                      .body = render_template("sweep.html", data) + script,
                      .styles = {"sweep.css"},
                      .scripts = {"chart.min.js", "chart_style.js", "sweep_data.js", "sweep_charts.js",
                                  "sweep_table.js", "sweep_page.js"}});
}

}  // namespace tapline::sweeps
