#include "sim/sweep/results/publish.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "sim/io/atomic_file.hpp"
#include "sim/sweep/store/records.hpp"
#include "sim/text/json.hpp"
#include "sim/text/json_reader.hpp"
#include "sim/text/messages.hpp"
#include "sim/text/printable.hpp"

namespace tapline::sweeps {
namespace {

class CsvTable {
 public:
  void text(std::string_view raw) {
    std::string cell = printable(raw);
    if (reads_as_formula(cell)) cell.insert(cell.begin(), '\'');
    // Some spreadsheets split at semicolons, and would find a new cell after one.
    if (cell.find_first_of(",;\"") == std::string::npos) {
      bytes_ += cell;
    } else {
      bytes_ += '"';
      for (const char letter : cell) bytes_.append(letter == '"' ? 2 : 1, letter);
      bytes_ += '"';
    }
    bytes_ += ',';
  }

  void number(double value) { bytes_ += std::isnan(value) ? "," : fmt::format("{},", value); }
  void count(std::size_t value) { number(static_cast<double>(value)); }
  void end_row() { bytes_.back() = '\n'; }
  std::string take() { return std::move(bytes_); }

 private:
  static bool reads_as_formula(std::string_view cell) {
    const std::size_t first = cell.find_first_not_of(' ');
    return first != std::string_view::npos &&
           std::string_view{"=+-@"}.find(cell[first]) != std::string_view::npos &&
           cell.find_first_not_of("0123456789.", cell[first] == '-' ? first + 1 : first) !=
               std::string_view::npos;
  }

  std::string bytes_;
};

/// One row per point.
std::string results_csv(const Plan& plan, const SweepResults& results) {
  CsvTable table;
  for (const Axis& axis : plan.axes) table.text(axis.key);
  table.text("status");
  for (const Measure& measure : measures) table.text(measure.name);
  const bool adds_target = std::ranges::count(plan.axes, "target", &Axis::key) == 0;
  if (adds_target) table.text("target");
  table.text("evaluated_on");
  table.text("message");
  table.text("command");
  table.end_row();
  for (std::size_t point = 0; point < plan.points.size(); ++point) {
    const Coordinates& at = plan.points[point].at;
    const PointOutcome& outcome = results.outcomes[point];
    for (std::size_t axis = 0; axis < plan.axes.size(); ++axis) table.text(plan.cell(at, axis));
    table.text(outcome.status);
    for (const double value : outcome.values) table.number(value);
    if (adds_target) table.text(outcome.target);
    table.text(outcome.evaluated_on);
    table.text(outcome.message);
    table.text(plan.command(at));
    table.end_row();
  }
  return table.take();
}

/// One row for each design under each condition.
std::string means_csv(const Plan& plan, const SweepResults& results) {
  const Choices& choices = results.choices[plan.goal.cost];
  std::set<std::size_t> on_front;
  for (const auto& front : choices.fronts) on_front.insert(front.begin(), front.end());
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < plan.axes.size(); ++axis) {
    if (plan.axes[axis].role != Axis::Role::seed) axes.push_back(axis);
  }

  CsvTable table;
  for (const std::size_t axis : axes) table.text(plan.axes[axis].key);
  for (const char* heading : {"seeds", "seeds_ok", "pareto", "cheapest"}) table.text(heading);
  for (const Measure& measure : measures) {
    table.text(measure.name);
    table.text(std::string{measure.name} + "_ci95");
  }
  table.text("ruled_out_by");
  table.end_row();
  for (std::size_t number = 0; number < results.means.size(); ++number) {
    const Mean& mean = results.means[number];
    for (const std::size_t axis : axes) table.text(plan.cell(mean.at, axis));
    table.count(mean.points.size());
    table.count(mean.succeeded);
    table.count(on_front.count(number));
    table.count(choices.cheapest[mean.condition] == number ? 1 : 0);
    for (const Average& average : mean.values) {
      table.number(average.mean);
      table.number(average.margin);
    }
    table.text(ruled_out_by(plan.goal, mean));
    table.end_row();
  }
  return table.take();
}

/// Writes results.json, which docs/sweeps.md describes.
class ResultsJson {
 public:
  ResultsJson(JsonWriter& json, const Plan& plan, const SweepResults& results)
      : json_(json), plan_(plan), results_(results), choices_(results.choices[plan.goal.cost]) {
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
    if (const auto closest = closest_design(plan_, results_))
      add_settings("closest", results_.means[*closest].at);
    json_.key("routed").list(results_.routes, [&](const auto& route) {
      json_.object([&] { add_route(route.first, route.second); });
    });
    add_rows("conditions", results_.conditions.size(), &ResultsJson::add_condition);
    add_rows("means", results_.means.size(), &ResultsJson::add_mean);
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
                             parse_json(text).has_value();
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
    const Mean& winner = results_.means[*choices_.overall];
    add_settings("cheapest", plan_.only(winner.at, {Axis::Role::design}));
    if (results_.lacks_margin) json_.add("lacks_margin", true);
    json_.add_or_null("export", export_command(plan_, results_, winner));
  }

  void add_route(std::size_t point, const PointOutcome& route) {
    add_settings("set", plan_.points[point].at);
    for (const std::size_t measure : {cells_measure, rams_measure, reachable_measure, fits_measure})
      add_measure(measure, route.values[measure]);
    json_.add("message", route.message);
  }

  void add_condition(std::size_t row) {
    add_settings("set", results_.conditions[row]);
    json_.key("front").list(choices_.fronts[row]);
    json_.add("cheapest", choices_.cheapest[row]);
  }

  void add_mean(std::size_t row) {
    const Mean& mean = results_.means[row];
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
    const PointOutcome& outcome = results_.outcomes[row];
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
  const SweepResults& results_;
  const Choices& choices_;
  std::vector<std::string> interval_keys_;
};

}  // namespace

std::string results_json(const Plan& plan, const SweepResults& results) {
  return json_text([&](JsonWriter& json) { ResultsJson(json, plan, results).write(); });
}

std::string publish(const Plan& plan, const SweepResults& results, const SweepFolder& folder) {
  const auto& [points, means, json, report] = result_files;
  write_file(folder.file(points), results_csv(plan, results));
  write_file(folder.file(means), means_csv(plan, results));
  std::string json_results = results_json(plan, results);
  write_file(folder.file(json), json_results);
  write_file(folder.file(report), sweep_report(plan, results));
  tell::note(fmt::format("wrote {}, {}, {} and {}", printable(folder.file(points)), means, json, report));
  return json_results;
}

}  // namespace tapline::sweeps
