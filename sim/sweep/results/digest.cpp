#include "sim/sweep/results/digest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "modules/core/text.hpp"
#include "sim/sweep/plan/plan.hpp"
#include "sim/text/columns.hpp"
#include "sim/text/numbers.hpp"
#include "sim/text/printable.hpp"

namespace tapline::sweeps {
namespace {

constexpr std::size_t most_conditions_shown = 6;
constexpr std::size_t most_rows_shown = 12;
constexpr std::size_t most_listed = 40;
constexpr std::size_t most_failures_shown = 5;

std::string cost_text(const Average& cost) {
  if (std::isnan(cost.mean)) return "-";
  return with_three_digits(cost.mean) + (cost.margin > 0 ? " +/- " + with_three_digits(cost.margin) : "");
}

/// Rounded down, so that a near miss never reads as the target.
std::string share_text(double share) { return fmt::format("{:.2f}%", std::floor(share * 1e4 + 1e-6) / 100); }

std::string accuracy_text(const Mean& mean) {
  const Average& accuracy = mean.values[accuracy_measure];
  if (std::isnan(accuracy.mean)) return "-";
  return share_text(accuracy.mean) +
         (accuracy.margin > 0 ? fmt::format(" +/- {:.2f}", accuracy.margin * 100) : "");
}

/// `990 logic cells, 3 RAM blocks, 80.1 MHz`. assets/sweep_page.js says the same.
std::string hardware_text(const std::function<double(std::size_t)>& value_of) {
  std::vector<std::string> parts;
  for (const auto& [name, unit] : {std::pair{"logic_cells", "logic cells"},
                                   {"ram_blocks", "RAM blocks"},
                                   {"area_um2", "µm²"},
                                   {"clock_mhz", "MHz"},
                                   {"steps_per_second", "steps per second"}}) {
    const double value = value_of(measure_named(name));
    if (!std::isnan(value)) parts.push_back(with_three_digits(value) + " " + unit);
  }
  if (value_of(clock_measure) > value_of(reachable_measure))
    parts.push_back(fmt::format("but that is the clock that you set, and it reaches only {} MHz",
                                with_three_digits(value_of(reachable_measure))));
  return joined(parts);
}

/// The worst of each figure among some points.
std::string worst_hardware_text(const SweepResults& results, const std::vector<std::size_t>& points) {
  return hardware_text([&](std::size_t measure) {
    double worst = no_number;
    for (const std::size_t point : points) {
      const double value = results.outcomes[point].values[measure];
      worst = measures[measure].more_is_better ? std::fmin(worst, value) : std::fmax(worst, value);
    }
    return worst;
  });
}

class Digest {
 public:
  Digest(const Plan& plan, const SweepResults& results)
      : plan_(plan), results_(results), choices_(results.choices[plan.goal.cost]) {}

  std::string of_sweep() const {
    std::string text = counts() + failures();
    if (results_.succeeded() == 0) return text;
    const bool has_accuracy =
        std::ranges::any_of(results_.means, [](const Mean& mean) { return !std::isnan(mean.accuracy()); });
    text += ruled_out();
    if (!has_accuracy && !plan_.goal.chooses())
      return text + plain_list() +
             "\nNothing measured accuracy: add an `evaluate` entry or an `expect` to the script.\n";
    if (!has_accuracy || std::ranges::count(plan_.axes, Axis::Role::design, &Axis::role) == 0)
      return text + plain_list() + (plan_.goal.chooses() ? "\n" + verdict() : "");
    const std::size_t conditions = results_.conditions.size();
    for (std::size_t condition = 0; condition < std::min(conditions, most_conditions_shown); ++condition)
      text += front(condition);
    if (conditions > most_conditions_shown)
      text += fmt::format("\nmeans.csv has the fronts under all {}.\n", counted(conditions, "condition"));
    return text + "\n" + verdict();
  }

  std::string of_search() const {
    std::string text = failures() + "\n" + in_columns(best_of_each_topology(), 2) + "\n" + verdict();
    const std::optional<std::size_t> closest = closest_design(plan_, results_);
    if (closest)
      text += winner_text("The most accurate found to meet the other requirements", results_.means[*closest],
                          false);
    const std::optional<std::size_t> shown = closest ? closest : choices_.overall;
    if (!shown) return text;
    return text + fmt::format("\nThis exports it:\n  {}\n",
                              printable(export_command(plan_, results_, results_.means[*shown])));
  }

  /// Of each topology, the smallest design that meets the goal, or else the one that came closest.
  TextRows best_of_each_topology() const {
    const auto rank = [&](const Mean* mean) {
      const bool is_slow = std::ranges::count(mean->misses, measures[rate_measure].name, &Miss::name) > 0;
      const double shortfall = std::isnan(mean->accuracy()) ? 2 : 1 - mean->accuracy();
      return std::tuple{is_accurate(*mean) ? 0 : shortfall, mean->misses.size(),
                        is_slow ? -mean->values[rate_measure].mean : 0, cost_of(*mean)};
    };
    std::map<Coordinates, std::vector<const Mean*>> tried;
    for (const Mean& mean : results_.means) {
      if (mean.complete())
        tried[{mean.at.begin(), mean.at.begin() + static_cast<std::ptrdiff_t>(plan_.topology_axes)}]
            .push_back(&mean);
    }
    TextRows rows{{"best tried of", "accuracy", "area", "steps/s", ""}};
    for (const auto& [topology, means] : tried) {
      const Mean& best = *std::ranges::min(means, {}, rank);
      const bool is_larger = choices_.overall && cost_of(best) > cost_of(results_.means[*choices_.overall]);
      std::string remarks = reasons_of(best);
      if (is_larger) remarks.append(remarks.empty() ? "" : "; ").append("larger than the winner");
      rows.push_back({plan_.label(topology), accuracy_text(best), cost_text(best.values[area_measure]),
                      cost_text(best.values[rate_measure]), remarks});
    }
    return rows;
  }

 private:
  std::string cost_name() const { return std::string{measures[plan_.goal.cost].name}; }
  /// With its unit, if other rows may have another.
  std::string cost_cell(const Mean& mean) const {
    std::string text = cost_text(mean.values[plan_.goal.cost]);
    if (plan_.goal.cost != area_measure || !plan_.mixes_families() || lacks_cost(mean)) return text;
    return text + (std::isnan(mean.values[cells_measure].mean) ? " µm²" : " cells");
  }
  std::string design_of(const Mean& mean) const {
    return plan_.label(plan_.only(mean.at, {Axis::Role::design}));
  }

  std::string command_of(std::size_t point) const {
    const std::string folder = folder_part(plan_.file);
    const std::string command = plan_.command(plan_.points[point].at);
    if (folder.empty()) return printable(command);
    return printable(fmt::format("(cd {} && {})", shell_path(folder), command));
  }

  std::string counts() const {
    std::map<std::string, std::size_t> failed;
    for (const PointOutcome& outcome : results_.outcomes) {
      if (!outcome.ok()) ++failed[outcome.status];
    }
    std::string text =
        fmt::format("{}: {} ok", counted(plan_.points.size(), "point"), with_commas(results_.succeeded()));
    for (const auto& [status, count] : failed) text += fmt::format(", {} {}", with_commas(count), status);
    const auto warned = std::ranges::count_if(results_.outcomes, [](const PointOutcome& outcome) {
      return outcome.ok() && !outcome.message.empty();
    });
    if (warned > 0) text += fmt::format("; {} with a warning in the column `message`", with_commas(warned));
    if (results_.means.size() < plan_.points.size()) text += ". Means are over seeds, +/- a 95% interval";
    return text + ".\n";
  }

  std::string failures() const {
    std::string text;
    std::size_t shown = 0;
    for (std::size_t point = 0; point < plan_.points.size() && shown < most_failures_shown; ++point) {
      const PointOutcome& outcome = results_.outcomes[point];
      if (outcome.ok() || outcome.pending()) continue;
      text +=
          fmt::format("  {}: {}\n    {}\n", outcome.status, printable(outcome.message), command_of(point));
      ++shown;
    }
    if (results_.succeeded() < plan_.points.size())
      text +=
          "A design with a point that is not ok is left out of the choices. Run the same command to retry "
          "those points.\n";
    return text;
  }

  bool is_accurate(const Mean& mean) const {
    return !plan_.goal.accuracy || mean.accuracy() >= *plan_.goal.accuracy;
  }
  bool lacks_cost(const Mean& mean) const { return std::isnan(mean.values[plan_.goal.cost].mean); }
  double cost_of(const Mean& mean) const {
    return lacks_cost(mean) ? HUGE_VAL : mean.values[plan_.goal.cost].mean;
  }

  std::string reasons_of(const Mean& mean) const {
    std::vector<std::string> reasons;
    if (mean.accuracy() < plan_.goal.accuracy.value_or(0)) reasons.emplace_back("accuracy is too low");
    for (const Miss& miss : mean.misses_by(plan_.goal.cost)) reasons.push_back(printable(miss.reason));
    if (lacks_cost(mean) && !plan_.goal.bounds.contains(plan_.goal.cost))
      reasons.push_back(cost_name() + " is not known");
    return joined(reasons, "; ");
  }

  /// The designs that miss a requirement, cheapest first. The fronts show those that only lack accuracy.
  std::string ruled_out() const {
    if (choices_.spread == Choices::Spread::none) return "";
    std::vector<const Mean*> missing;
    for (const Mean& mean : results_.means) {
      if (mean.complete() && (!mean.misses_by(plan_.goal.cost).empty() || lacks_cost(mean)))
        missing.push_back(&mean);
    }
    if (missing.empty()) return "";
    std::ranges::sort(
        missing, {}, [&](const Mean* mean) { return std::tuple{!is_accurate(*mean), cost_of(*mean), mean}; });
    TextRows rows{{"design", cost_name(), "why"}};
    for (const Mean* mean : std::span{missing}.first(std::min(missing.size(), most_rows_shown)))
      rows.push_back({plan_.label(mean->at), cost_cell(*mean), reasons_of(*mean)});
    const std::size_t more = missing.size() + 1 - rows.size();
    return "\nRuled out:\n" + in_columns(rows, 2) +
           (more > 0 ? fmt::format("  and {} more: see `ruled_out_by` in means.csv\n", with_commas(more))
                     : "");
  }

  /// For a sweep with no accuracy to compare, or no design keys.
  std::string plain_list() const {
    TextRows rows{{"point", "accuracy", cost_name()}};
    for (const Mean& mean : std::span{results_.means}.first(std::min(results_.means.size(), most_listed)))
      rows.push_back({plan_.label(mean.at), accuracy_text(mean), cost_cell(mean)});
    if (results_.means.size() > most_listed) rows.push_back({"...", ""});
    return "\n" + in_columns(rows, 2);
  }

  /// A row of a front, which stands for all the designs that tie there.
  struct FrontRow {
    std::size_t mean = 0;
    std::size_t ties = 0;
  };

  std::vector<FrontRow> rows_of(const std::vector<std::size_t>& front) const {
    std::vector<FrontRow> rows;
    for (const std::size_t mean : front) {
      if (!rows.empty() && results_.means[rows.back().mean].accuracy() == results_.means[mean].accuracy()) {
        ++rows.back().ties;
      } else {
        rows.push_back({mean});
      }
    }
    return rows;
  }

  std::string front(std::size_t condition) const {
    const std::vector<FrontRow> steps = rows_of(choices_.fronts[condition]);
    TextRows rows{{"design", "accuracy", cost_name(), ""}};
    for (std::size_t step = 0; step < steps.size(); ++step) {
      const auto [number, ties] = steps[step];
      const bool chosen = choices_.cheapest[condition] == number;
      // Of a long front, the accurate end is the one that people read.
      if (step + most_rows_shown < steps.size() && !chosen) {
        if (rows.back()[0] != "...") rows.push_back({"...", ""});
        continue;
      }
      const Mean& mean = results_.means[number];
      rows.push_back({design_of(mean) + (ties > 0 ? fmt::format(" (and {} equal)", with_commas(ties)) : ""),
                      accuracy_text(mean), cost_cell(mean), chosen ? "<- cheapest" : ""});
    }
    const bool alone = results_.conditions.size() == 1;
    const bool any_complete = std::ranges::any_of(
        results_.means, [&](const Mean& mean) { return mean.condition == condition && mean.complete(); });
    const char* none =
        any_complete ? "  no design meets the requirements\n" : "  no design has all its results\n";
    return fmt::format("\nPareto front{}:\n{}",
                       alone ? "" : " at " + plan_.label(results_.conditions[condition]),
                       steps.empty() ? none : in_columns(rows, 2));
  }

  /// A command runs only one seed, so this says which, and what it gives.
  std::string first_seed_of(const Mean& mean) const {
    if (mean.points.size() == 1) return "";
    const std::size_t point = mean.points.front();
    return fmt::format("  That is the mean of {}. This runs {} alone, which gives {}:\n",
                       counted(mean.points.size(), "seed"),
                       plan_.label(plan_.only(plan_.points[point].at, {Axis::Role::seed})),
                       share_text(results_.outcomes[point].values[accuracy_measure]));
  }

  /// assets/sweep_page.js says the same.
  std::string verdict() const {
    if (choices_.spread == Choices::Spread::none)
      return fmt::format("No design is the cheapest, since none has any {}. Choose another cost.\n",
                         cost_name());
    if (!plan_.goal.chooses()) return "Add --accuracy 0.99, say, for the cheapest design that reaches it.\n";
    if (!plan_.mixes_families())
      return verdict_on(choices_.overall, results_.conditions.size() == 1 ? "" : " under every condition");
    std::string text;
    for (std::size_t condition = 0; condition < results_.conditions.size(); ++condition)
      text += verdict_on(choices_.cheapest[condition], " at " + plan_.label(results_.conditions[condition]));
    return text;
  }

  std::string verdict_on(std::optional<std::size_t> winner, const std::string& where) const {
    std::vector<std::string> asked;
    if (plan_.goal.accuracy) asked.push_back(fmt::format("{:.10g}% accuracy", *plan_.goal.accuracy * 100));
    if (std::string bounds = requirements_text(plan_, results_); !bounds.empty())
      asked.push_back(std::move(bounds));
    const std::string goal = joined(asked) + where;
    const std::string_view whole = results_.succeeded() == plan_.points.size() ? "" : " with all its results";
    if (!winner)
      return fmt::format("No design{} reaches {}.\n", plan_.is_search() ? " that was tried" : whole, goal);
    const std::string claim = plan_.is_search() ? "Smallest found" : "Cheapest in " + cost_name();
    return winner_text(fmt::format("{} for {}", claim, goal), results_.means[*winner],
                       results_.conditions.size() > 1 && !plan_.mixes_families());
  }

  std::string winner_text(const std::string& claim, const Mean& mean, bool under_every_condition) const {
    const bool unsure =
        mean.accuracy() - mean.values[accuracy_measure].margin < plan_.goal.accuracy.value_or(-HUGE_VAL);
    std::string text =
        fmt::format("{}: {}\n  {}", claim, design_of(mean),
                    std::isnan(mean.accuracy()) ? "Accuracy was not measured" : accuracy_text(mean));
    const PointOutcome& first = results_.outcomes[mean.points.front()];
    if (!first.evaluated_on.empty()) text += fmt::format(" on {} data", printable(first.evaluated_on));
    if (const Average& alarms = mean.values[measure_named("false_alarms")]; !std::isnan(alarms.mean))
      text += ", and false alarms: " + cost_text(alarms);
    if (under_every_condition) text += " at its worst, " + plan_.label(results_.conditions[mean.condition]);
    if (unsure) text += "; the interval reaches below the target, so add seeds to be sure";
    if (choices_.spread == Choices::Spread::equal && !plan_.is_search())
      text += "; all designs cost the same, so this one only wins the tie";
    const std::vector<std::size_t> points =
        under_every_condition ? points_of_design(plan_, results_, mean) : mean.points;
    if (const std::string hardware = worst_hardware_text(results_, points); !hardware.empty()) {
      text += fmt::format("\n  Estimated on {}{}: {}", printable(first.target),
                          points.size() > 1 ? ", each at its worst" : "", hardware);
    }
    if (results_.lacks_margin)
      text +=
          "\n  No design is fast enough with a margin for the estimate's error, so confirm this one with "
          "--route.";
    for (const auto& [point, route] : results_.routes) {
      if (plan_.label(plan_.only(plan_.points[point].at, {Axis::Role::design})) == design_of(mean))
        text += "\n  " + routed_text(results_, point);
    }
    return fmt::format("{}\n{}  {}\n", text, first_seed_of(mean), command_of(mean.points.front()));
  }

  const Plan& plan_;
  const SweepResults& results_;
  const Choices& choices_;
};

}  // namespace

std::string digest(const Plan& plan, const SweepResults& results) {
  const Digest whole(plan, results);
  return plan.is_search() ? whole.of_search() : whole.of_sweep();
}

TextRows best_of_each_topology(const Plan& plan, const SweepResults& results) {
  return Digest(plan, results).best_of_each_topology();
}

std::string routed_text(const SweepResults& results, std::size_t point) {
  const Measurements values = as_routed(results.outcomes[point], results.routes.at(point));
  return "Placed and routed: " + hardware_text([&](std::size_t measure) { return values[measure]; });
}

}  // namespace tapline::sweeps
