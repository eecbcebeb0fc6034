#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "sim/sweep/outputs.hpp"
#include "sim/sweep/records.hpp"
#include "sim/text/printable.hpp"
#include "topologies/config/text.hpp"

// Rows are formatted one by one: a tree of a million points would take gigabytes.
namespace tapline::sweeps {
namespace {

std::string json_text(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_number(double value) { return std::isnan(value) ? "null" : fmt::format("{}", value); }

std::string json_position(const std::optional<std::size_t>& position) {
  return position ? std::to_string(*position) : "null";
}

template <typename Items, typename Format>
std::string json_list(const Items& items, const Format& format, std::string_view separator = ",") {
  std::string text = "[";
  for (const auto& item : items) text.append(text.size() == 1 ? "" : separator).append(format(item));
  return text + "]";
}

/// One row a line.
template <typename Format>
std::string json_rows(std::size_t count, const Format& format) {
  std::string text = "[";
  for (std::size_t row = 0; row < count; ++row) text.append(row == 0 ? "\n" : ",\n").append(format(row));
  return text + "]";
}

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

std::string json_point(const Plan& plan, const Coordinates& at, const Outcome& outcome) {
  std::string text =
      fmt::format(R"({{"set": {}, "status": {})", json_settings(plan, at), json_text(outcome.status));
  for (std::size_t measure = 0; measure < measures.size(); ++measure)
    text += fmt::format(R"(, "{}": {})", measures[measure].name, json_number(outcome.values[measure]));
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
  return text + "}";
}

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
  return fmt::format(
      R"({{"fronts":{},"cheapest":{},"overall":{}}})",
      json_list(choices.fronts, [](const auto& front) { return json_list(front, json_position); }),
      json_list(choices.cheapest, json_position), json_position(choices.overall));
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
  const std::string cheapest =
      choices.overall
          ? json_settings(plan, plan.only(findings.means[*choices.overall].at, {Axis::Role::design}))
          : "null";
  return fmt::format(
      "{{\"format\": {},\n\"accuracy_target\": {},\n\"cost\": \"{}\",\n\"cheapest\": {},\n"
      "\"conditions\": {},\n\"means\": {},\n\"points\": {}}}\n",
      sweep_format, json_number(plan.goal.accuracy.value_or(no_number)), measures[plan.goal.cost].name,
      cheapest, json_rows(findings.conditions.size(), condition), json_rows(findings.means.size(), mean),
      json_rows(plan.points.size(), point));
}

std::string report_json(const Plan& plan, const Findings& findings) {
  const auto measure = [](const Measure& one) {
    return fmt::format(R"({{"name":"{}","title":"{}","isCost":{}}})", one.name, one.title, one.is_cost);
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
    if (one.points.size() == 1) return text + "}";
    return text + fmt::format(
                      R"(,"values":{},"margins":{}}})",
                      json_list(one.values, [](const Estimate& value) { return json_number(value.mean); }),
                      json_list(one.values, [](const Estimate& value) { return json_number(value.margin); }));
  };
  return fmt::format(
      R"({{"target":{},"cost":{},"command":{},"measures":{},"axes":{},"conditions":{},"choices":{},)"
      R"("means":{},"points":{}}})",
      json_number(plan.goal.accuracy.value_or(no_number)), plan.goal.cost, json_text(plan.command({})),
      json_list(measures, measure), json_list(plan.axes, json_axis),
      json_list(findings.conditions, json_coordinates), json_list(findings.choices, json_choices),
      json_rows(findings.means.size(), mean), json_rows(plan.points.size(), point));
}

}  // namespace tapline::sweeps
