#include "sim/sweep/results/results_json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "modules/core/text.hpp"
#include "sim/sweep/store/records.hpp"
#include "sim/text/json.hpp"

namespace tapline::sweeps {
namespace {

std::string json_settings(const Plan& plan, const Coordinates& at) {
  std::vector<std::string> pairs;
  for (std::size_t axis = 0; axis < at.size(); ++axis) {
    if (at[axis] == as_in_base) continue;
    const std::string_view text = plan.cell(at, axis);
    // Numbers and lists of them are JSON as they stand.
    const bool is_json =
        text.find_first_not_of("0123456789.-[], ") == std::string_view::npos && nlohmann::json::accept(text);
    pairs.push_back(json_text(plan.axes[axis].key) + ": " + (is_json ? std::string{text} : json_text(text)));
  }
  return "{" + joined(pairs) + "}";
}

std::string json_value(std::size_t measure, double value) {
  if (!measures[measure].is_yes_or_no || std::isnan(value)) return json_number(value);
  return value == 1 ? "true" : "false";
}

std::string json_text_or_null(const std::string& text) { return text.empty() ? "null" : json_text(text); }

std::string json_bounds(const Goal& goal) {
  const auto bound = [](const auto& one) {
    return fmt::format(R"("{}": {})", measures[one.first].name, json_value(one.first, one.second));
  };
  return "{" + json_items(goal.bounds, bound, ", ") + "}";
}

std::string json_route(const Plan& plan, std::size_t point, const Outcome& route) {
  std::string text = fmt::format(R"({{"set": {})", json_settings(plan, plan.points[point].at));
  for (const std::size_t measure : {cells_measure, rams_measure, reachable_measure, fits_measure})
    text += fmt::format(R"(, "{}": {})", measures[measure].name, json_value(measure, route.values[measure]));
  return text + fmt::format(R"(, "message": {}}})", json_text(route.message));
}

std::string json_point(const Plan& plan, const Coordinates& at, const Outcome& outcome) {
  std::string text =
      fmt::format(R"({{"set": {}, "status": {})", json_settings(plan, at), json_text(outcome.status));
  for (std::size_t measure = 0; measure < measures.size(); ++measure)
    text +=
        fmt::format(R"(, "{}": {})", measures[measure].name, json_value(measure, outcome.values[measure]));
  text += fmt::format(R"(, "target": {}, "evaluated_on": {})", json_text_or_null(outcome.target),
                      json_text_or_null(outcome.evaluated_on));
  return text + fmt::format(R"(, "message": {}, "command": {}}})", json_text(outcome.message),
                            json_text(plan.command(at)));
}

std::string json_mean(const Plan& plan, const Mean& mean) {
  std::string text = fmt::format(R"({{"set": {}, "seeds": {}, "seeds_ok": {})", json_settings(plan, mean.at),
                                 mean.points.size(), mean.succeeded);
  for (std::size_t measure = 0; measure < measures.size(); ++measure) {
    text += fmt::format(R"(, "{0}": {1}, "{0}_ci95": {2})", measures[measure].name,
                        json_number(mean.values[measure].mean), json_number(mean.values[measure].margin));
  }
  return text + fmt::format(R"(, "ruled_out_by": {}}})", json_text_or_null(ruled_out_by(plan.goal, mean)));
}

}  // namespace

std::string results_json(const Plan& plan, const Findings& findings) {
  const Choices& choices = findings.choices[plan.goal.cost];
  const auto point = [&](std::size_t row) {
    return json_point(plan, plan.points[row].at, findings.outcomes[row]);
  };
  const auto mean = [&](std::size_t row) { return json_mean(plan, findings.means[row]); };
  const auto condition = [&](std::size_t row) {
    return fmt::format(
        R"({{"set": {}, "front": {}, "cheapest": {}}})", json_settings(plan, findings.conditions[row]),
        json_list(choices.fronts[row], json_position, ", "), json_position(choices.cheapest[row]));
  };
  const auto route = [&](const auto& one) { return json_route(plan, one.first, one.second); };
  std::string cheapest = "null";
  std::string exports;
  if (choices.overall) {
    const Mean& winner = findings.means[*choices.overall];
    cheapest = json_settings(plan, plan.only(winner.at, {Axis::Role::design}));
    exports = export_command(plan, findings, winner);
  }
  return fmt::format(
      "{{\"format\": {},\n\"accuracy_target\": {},\n\"require\": {},\n\"cost\": \"{}\",\n\"cheapest\": {},\n"
      "\"export\": {},\n\"routed\": {},\n\"conditions\": {},\n\"means\": {},\n\"points\": {}}}\n",
      sweep_format, json_number(plan.goal.accuracy.value_or(no_number)), json_bounds(plan.goal),
      measures[plan.goal.cost].name, cheapest, json_text_or_null(exports),
      json_list(findings.routes, route, ", "), json_rows(findings.conditions.size(), condition),
      json_rows(findings.means.size(), mean), json_rows(plan.points.size(), point));
}

}  // namespace tapline::sweeps
