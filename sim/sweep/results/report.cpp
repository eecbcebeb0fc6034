#include "sim/sweep/results/report.hpp"

#include <fmt/format.h>

#include "modules/core/text.hpp"
#include "sim/report/page.hpp"
#include "sim/sweep/plan/shell_words.hpp"
#include "sim/sweep/results/digest.hpp"
#include "sim/text/json.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline::sweeps {
namespace {

std::string json_coordinates(const Coordinates& at) {
  return json_list(at,
                   [](std::uint32_t value) { return value == as_in_base ? "-1" : std::to_string(value); });
}

std::string json_axis(const Axis& axis) {
  const auto value_of = [&](const Axis::Value& value) {
    return fmt::format(R"({{"text":{},"option":{}}})", json_text(printable(value.text)),
                       json_text(set_option(axis.key + "=" + value.yaml)));
  };
  return fmt::format(R"({{"key":{},"isDesign":{},"isSeed":{},"values":{}}})", json_text(axis.key),
                     axis.role == Axis::Role::design, axis.role == Axis::Role::seed,
                     json_list(axis.values, value_of));
}

std::string json_choices(const Choices& choices) {
  const auto json_front = [](const auto& front) { return json_list(front, json_position); };
  return fmt::format(R"({{"fronts":{},"overallFront":{},"costsNothing":{},"costsTheSame":{}}})",
                     json_list(choices.fronts, json_front), json_front(choices.overall_front),
                     choices.spread == Choices::Spread::none, choices.spread == Choices::Spread::equal);
}

/// What the terminal prints before the sweep, and what it says is in the column `message`.
TemplateData warnings_of(const Plan& plan, const Findings& findings) {
  constexpr std::size_t most_warnings = 10;
  std::map<std::string, std::size_t> points;
  for (const Outcome& outcome : findings.outcomes) {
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

/// What assets/sweep_data.js reads: far shorter than results.json, and with the fronts for every cost.
std::string report_json(const Plan& plan, const Findings& findings) {
  const auto measure = [](const Measure& one) {
    return fmt::format(R"({{"name":"{}","title":"{}","isCost":{},"inTable":{},"isYesOrNo":{}}})", one.name,
                       one.title, one.is_cost, one.in_report_table, one.is_yes_or_no);
  };
  const auto point = [&](std::size_t row) {
    const Outcome& outcome = findings.outcomes[row];
    return fmt::format(R"({{"at":{},"status":{},"message":{},"values":{}}})",
                       json_coordinates(plan.points[row].at), json_text(outcome.status),
                       json_text(outcome.message), json_list(outcome.values, json_number));
  };
  const auto mean = [&](std::size_t row) {
    const Mean& one = findings.means[row];
    std::string text = fmt::format(R"({{"at":{},"condition":{},"points":{})", json_coordinates(one.at),
                                   one.condition, json_list(one.points, json_position));
    const Outcome& first = findings.outcomes[one.points.front()];
    const auto miss = [](const Miss& missed) {
      return fmt::format(R"(["{}",{}])", missed.name, json_text(missed.reason));
    };
    const auto area = [](const auto& group) {
      return fmt::format("[{},{}]", json_text(group.first), json_number(group.second));
    };
    text +=
        fmt::format(R"(,"target":{},"evaluatedOn":{},"misses":{},"areas":{})", json_text(first.target),
                    json_text(first.evaluated_on), json_list(one.misses, miss), json_list(first.areas, area));
    if (one.points.size() == 1) return text + "}";
    return text +
           fmt::format(R"(,"values":{},"margins":{}}})",
                       json_list(one.values, [](const Average& value) { return json_number(value.mean); }),
                       json_list(one.values, [](const Average& value) { return json_number(value.margin); }));
  };
  const auto route = [&](const auto& one) {
    return fmt::format(R"({{"point":{},"text":{}}})", one.first, json_text(routed_text(findings, one.first)));
  };
  return fmt::format(
      R"({{"bounds":{},"leastRate":{},"routes":{},)"
      R"("target":{},"cost":{},"command":{},"measures":{},"axes":{},"conditions":{},"choices":{},)"
      R"("accuracyMeasure":{},"tieMeasure":{},"means":{},"points":{}}})",
      json_text(plan.goal.bounds_text()),
      json_number(plan.goal.bounds.contains(rate_measure) ? plan.goal.bounds.at(rate_measure) : no_number),
      json_list(findings.routes, route), json_number(plan.goal.accuracy.value_or(no_number)), plan.goal.cost,
      json_text(plan.command({})), json_list(measures, measure), json_list(plan.axes, json_axis),
      json_list(findings.conditions, json_coordinates), json_list(findings.choices, json_choices),
      accuracy_measure, tie_measure, json_rows(findings.means.size(), mean),
      json_rows(plan.points.size(), point));
}

}  // namespace

std::string sweep_report(const Plan& plan, const Findings& findings) {
  const std::string name = plan.file.substr(folder_part(plan.file).size());
  TemplateData data;
  data.set("name", name);
  data.set("base", plan.base);
  data.set("warnings", warnings_of(plan, findings));
  const std::string script = R"(<script id="sweep" type="application/json">)" +
                             json_for_script(report_json(plan, findings)) + "</script>";
  return render_page(
      {.title = name + ": a tapline sweep",
       .body = render_template("sweep.html", data) + script,
       .styles = {"sweep.css"},
       .scripts = {"chart.min.js", "sweep_data.js", "sweep_charts.js", "sweep_table.js", "sweep_page.js"}});
}

}  // namespace tapline::sweeps
