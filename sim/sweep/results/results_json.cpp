#include "sim/sweep/results/results_json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/sweep/store/records.hpp"
#include "sim/text/json.hpp"
#include "topologies/config/text.hpp"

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

}  // namespace tapline::sweeps
