#include "sim/sweep/results/csv_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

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

}  // namespace

std::string results_csv(const Plan& plan, const Findings& findings) {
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
    const Outcome& outcome = findings.outcomes[point];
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

std::string means_csv(const Plan& plan, const Findings& findings) {
  const Choices& choices = findings.choices[plan.goal.cost];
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
  for (std::size_t number = 0; number < findings.means.size(); ++number) {
    const Mean& mean = findings.means[number];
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

}  // namespace tapline::sweeps
