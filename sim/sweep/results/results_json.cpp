#include "sim/sweep/results/results_json.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

#include "sim/sweep/store/records.hpp"
#include "sim/text/json.hpp"

namespace tapline::sweeps {
namespace {

/// Writes results.json, which docs/sweeps.md describes.
class ResultsJson {
 public:
  ResultsJson(JsonWriter& json, const Plan& plan, const Findings& findings)
      : json_(json), plan_(plan), findings_(findings), choices_(findings.choices[plan.goal.cost]) {
    for (const Measure& measure : measures) interval_keys_.push_back(std::string{measure.name} + "_ci95");
  }

  void write() {
    json_.begin_object(JsonWriter::Layout::line_per_item);
    json_.add("format", sweep_format);
    json_.key("accuracy_target").shortest(plan_.goal.accuracy.value_or(no_number));
    json_.key("require").object([&] {
      for (const auto& [measure, bound] : plan_.goal.bounds) add_measure(measure, bound);
    });
    json_.add("cost", measures[plan_.goal.cost].name);
    add_winner();
    json_.key("routed").list(findings_.routes, [&](const auto& route) {
      json_.object([&] { add_route(route.first, route.second); });
    });
    add_rows("conditions", findings_.conditions.size(), &ResultsJson::add_condition);
    add_rows("means", findings_.means.size(), &ResultsJson::add_mean);
    add_rows("points", plan_.points.size(), &ResultsJson::add_point);
    json_.end_object();
  }

 private:
  void add_rows(std::string_view key, std::size_t count, void (ResultsJson::*add_members)(std::size_t)) {
    json_.key(key).list(
        std::views::iota(std::size_t{0}, count),
        [&](std::size_t row) { json_.object([&] { (this->*add_members)(row); }); },
        JsonWriter::Layout::line_per_item);
  }

  void add_settings(std::string_view key, const Coordinates& at) {
    json_.key(key).object([&] {
      for (std::size_t axis = 0; axis < at.size(); ++axis) {
        if (at[axis] == as_in_base) continue;
        const std::string_view text = plan_.cell(at, axis);
        // Numbers and lists of numbers are already JSON.
        const bool is_json = text.find_first_not_of("0123456789.-[], ") == std::string_view::npos &&
                             nlohmann::json::accept(text);
        json_.key(plan_.axes[axis].key);
        is_json ? json_.verbatim(text) : json_.value(text);
      }
    });
  }

  void add_measure(std::size_t measure, double value) {
    json_.key(measures[measure].name);
    measures[measure].is_yes_or_no && !std::isnan(value) ? json_.value(value == 1) : json_.shortest(value);
  }

  void add_winner() {
    if (!choices_.overall) {
      json_.key("cheapest").null();
      json_.key("export").null();
      return;
    }
    const Mean& winner = findings_.means[*choices_.overall];
    add_settings("cheapest", plan_.only(winner.at, {Axis::Role::design}));
    json_.add_or_null("export", export_command(plan_, findings_, winner));
  }

  void add_route(std::size_t point, const Outcome& route) {
    add_settings("set", plan_.points[point].at);
    for (const std::size_t measure : {cells_measure, rams_measure, reachable_measure, fits_measure})
      add_measure(measure, route.values[measure]);
    json_.add("message", route.message);
  }

  void add_condition(std::size_t row) {
    add_settings("set", findings_.conditions[row]);
    json_.key("front").list(choices_.fronts[row]);
    json_.add("cheapest", choices_.cheapest[row]);
  }

  void add_mean(std::size_t row) {
    const Mean& mean = findings_.means[row];
    add_settings("set", mean.at);
    json_.add("seeds", mean.points.size());
    json_.add("seeds_ok", mean.succeeded);
    for (std::size_t measure = 0; measure < measures.size(); ++measure) {
      json_.key(measures[measure].name).shortest(mean.values[measure].mean);
      json_.key(interval_keys_[measure]).shortest(mean.values[measure].margin);
    }
    json_.add_or_null("ruled_out_by", ruled_out_by(plan_.goal, mean));
  }

  void add_point(std::size_t row) {
    const Coordinates& at = plan_.points[row].at;
    const Outcome& outcome = findings_.outcomes[row];
    add_settings("set", at);
    json_.add("status", outcome.status);
    for (std::size_t measure = 0; measure < measures.size(); ++measure)
      add_measure(measure, outcome.values[measure]);
    json_.add_or_null("target", outcome.target);
    json_.add_or_null("evaluated_on", outcome.evaluated_on);
    json_.add("message", outcome.message);
    json_.add("command", plan_.command(at));
  }

  JsonWriter& json_;
  const Plan& plan_;
  const Findings& findings_;
  const Choices& choices_;
  std::vector<std::string> interval_keys_;
};

}  // namespace

std::string results_json(const Plan& plan, const Findings& findings) {
  return json_text([&](JsonWriter& json) { ResultsJson(json, plan, findings).write(); });
}

}  // namespace tapline::sweeps
