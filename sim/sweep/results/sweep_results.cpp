#include "sim/sweep/results/sweep_results.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "modules/core/text.hpp"
#include "sim/text/numbers.hpp"

namespace tapline::sweeps {
namespace {

std::string reason_for(std::size_t number, double value, const std::string& misfit) {
  if (std::isnan(value)) return fmt::format("{} is not known", measures[number].name);
  if (number == fits_measure) return misfit;
  if (number == verilog_measure) return "it has no Verilog";
  return fmt::format("{} is {}", measures[number].name, with_three_digits(value));
}

/// An error counts only the trials that were answered, so a design could lower it by declining the hard ones.
/// It must answer them all, unless the goal says how many are enough.
std::optional<Miss> declined_trials(const Goal& goal, const Measurements& values) {
  const double answered = values[answer_rate_measure];
  if (goal.bounds.contains(answer_rate_measure) || std::isnan(answered) || answered == 1) return std::nullopt;
  const double trials = values[measure_named("trials")];
  return Miss{measures[answer_rate_measure].name,
              fmt::format("it answered only {} of {} trials",
                          with_commas(static_cast<std::uint64_t>(std::llround(answered * trials))),
                          with_commas(static_cast<std::uint64_t>(trials)))};
}

std::vector<Miss> unmet_bounds(const Goal& goal, const Measurements& figures, const std::string& misfit) {
  // A clock that the design may not reach must not help it to meet a rate.
  const double highest =
      std::fmin(figures[reachable_measure], goal.keeps_margin ? figures[safe_measure] : no_number);
  const Measurements values = figures[clock_measure] > highest ? at_clock(figures, highest) : figures;
  std::vector<Miss> misses;
  for (const auto& [measure, bound] : goal.bounds) {
    const double value = values[measure];
    if (measures[measure].more_is_better ? value >= bound : value <= bound) continue;
    misses.push_back({measures[measure].name, reason_for(measure, value, misfit)});
    if (highest < figures[reachable_measure] && !std::isnan(value) && value != figures[measure])
      misses.back().reason += " at the safe clock";
  }
  if (values[fits_measure] == 0 && !goal.allows_misfits && !goal.bounds.contains(fits_measure))
    misses.push_back({measures[fits_measure].name, misfit});
  if (goal.bounds.contains(error_measure)) {
    if (const std::optional<Miss> miss = declined_trials(goal, values)) misses.push_back(*miss);
  }
  return misses;
}

/// Averages numbers. It caches Student's t quantiles, which are slow to compute and nearly always the same.
class Averager {
 public:
  Average operator()(std::span<const double> numbers) {
    if (numbers.empty()) return {};
    const auto count = static_cast<double>(numbers.size());
    // Summing differences from the first number gives an exact mean when all are equal.
    double shift = 0;
    for (const double number : numbers) shift += number - numbers[0];
    const double mean = numbers[0] + shift / count;
    if (numbers.size() == 1) return {mean};
    double squares = 0;
    for (const double number : numbers) squares += (number - mean) * (number - mean);
    const auto [quantile, fresh] = quantiles_.try_emplace(numbers.size());
    if (fresh) quantile->second = boost::math::quantile(boost::math::students_t{count - 1}, 0.975);
    return {without_float_noise(mean),
            without_float_noise(quantile->second * std::sqrt(squares / (count - 1) / count))};
  }

 private:
  std::map<std::size_t, double> quantiles_;
};

void group_points(const Plan& plan, SweepResults& results) {
  std::map<Coordinates, std::size_t> means;
  std::map<Coordinates, std::size_t> conditions;
  for (std::size_t point = 0; point < plan.points.size(); ++point) {
    const Coordinates at = plan.without_seed(plan.points[point].at);
    const auto [mean, new_mean] = means.try_emplace(at, means.size());
    if (new_mean) {
      const auto [condition, new_condition] =
          conditions.try_emplace(plan.only(at, {Axis::Role::condition}), conditions.size());
      if (new_condition) results.conditions.push_back(condition->first);
      results.means.push_back({at, condition->second});
    }
    results.means[mean->second].points.push_back(point);
    results.means[mean->second].succeeded += results.outcomes[point].ok() ? 1 : 0;
  }
}

void average_seeds(SweepResults& results) {
  Averager average;
  std::vector<double> numbers;
  for (Mean& mean : results.means) {
    for (std::size_t measure = 0; measure < measures.size(); ++measure) {
      numbers.clear();
      for (const std::size_t point : mean.points) {
        const PointOutcome& outcome = results.outcomes[point];
        if (outcome.ok() && !std::isnan(outcome.values[measure])) numbers.push_back(outcome.values[measure]);
      }
      mean.values[measure] = average(numbers);
    }
  }
}

Coordinates design_of(const Plan& plan, const Coordinates& at) { return plan.only(at, {Axis::Role::design}); }

void apply_requirements(const Plan& plan, const Goal& goal, SweepResults& results) {
  std::map<Coordinates, const PointOutcome*> routes;
  for (const auto& [point, route] : results.routes) routes[design_of(plan, plan.points[point].at)] = &route;
  for (Mean& mean : results.means) {
    mean.misses.clear();
    const auto route = routes.empty() ? routes.end() : routes.find(design_of(plan, mean.at));
    for (const std::size_t point : mean.points) {
      const PointOutcome& outcome = results.outcomes[point];
      if (!outcome.ok()) continue;
      if (!mean.declines && !goal.bounds.contains(error_measure))
        mean.declines = declined_trials(goal, outcome.values);
      for (Miss& miss : route == routes.end() ? misses_of(goal, outcome)
                                              : misses_when_routed(goal, outcome, *route->second)) {
        if (std::ranges::count(mean.misses, miss.name, &Miss::name) == 0)
          mean.misses.push_back(std::move(miss));
      }
    }
  }
}

/// Makes NaN rank after every number.
double or_highest(double number) { return std::isnan(number) ? HUGE_VAL : number; }

class Chooser {
 public:
  Chooser(const Plan& plan, const SweepResults& results)
      : goal_(plan.goal), results_(results), has_overall_(!plan.mixes_families()) {
    std::map<Coordinates, std::size_t> designs;
    for (std::size_t number = 0; number < results.means.size(); ++number) {
      const Mean& mean = results.means[number];
      if (!mean.complete() || (std::isnan(mean.accuracy()) && (goal_.accuracy || !goal_.chooses()))) continue;
      const auto [design, fresh] = designs.try_emplace(design_of(plan, mean.at), designs.size());
      if (fresh) designs_.emplace_back();
      designs_[design->second].push_back(number);
    }
  }

  Choices by(std::size_t cost) const {
    std::vector<std::vector<Rank>> by_condition(results_.conditions.size());
    std::vector<Rank> at_worst;
    std::vector<Rank> ranks;
    for (const std::vector<std::size_t>& design : designs_) {
      ranks.clear();
      for (const std::size_t mean : design) {
        if (std::isnan(results_.means[mean].values[cost].mean)) continue;
        const Rank& rank = by_condition[results_.means[mean].condition].emplace_back(rank_of(mean, cost));
        if (!is_ruled_out(rank, cost)) ranks.push_back(rank);
      }
      if (has_overall_ && ranks.size() == by_condition.size()) at_worst.push_back(worst_of(ranks));
    }
    Choices choices{.overall_front = front_of(std::move(at_worst)), .spread = spread_of(by_condition)};
    choices.overall = cheapest_on(choices.overall_front, choices.spread);
    for (std::vector<Rank>& rivals : by_condition) {
      std::erase_if(rivals, [&](const Rank& rank) { return is_ruled_out(rank, cost); });
      choices.fronts.push_back(front_of(std::move(rivals)));
      choices.cheapest.push_back(cheapest_on(choices.fronts.back(), choices.spread));
    }
    return choices;
  }

 private:
  /// Sorts the better design first.
  struct Rank {
    double cost = 0;
    double area = 0;
    double minus_accuracy = 0;
    double tie = 0;
    std::size_t mean = 0;

    auto operator<=>(const Rank&) const = default;
  };

  Rank rank_of(std::size_t number, std::size_t cost) const {
    const Mean& mean = results_.means[number];
    return {mean.values[cost].mean, or_highest(mean.values[area_measure].mean), or_highest(-mean.accuracy()),
            or_highest(mean.values[tie_measure].mean), number};
  }

  bool is_ruled_out(const Rank& rank, std::size_t cost) const {
    return !results_.means[rank.mean].misses_by(cost).empty();
  }

  static Rank worst_of(std::span<const Rank> ranks) {
    Rank worst = std::ranges::max(ranks, {},
                                  [](const Rank& rank) { return std::pair{rank.minus_accuracy, rank.cost}; });
    worst.cost = std::ranges::max(ranks, {}, &Rank::cost).cost;
    worst.area = std::ranges::max(ranks, {}, &Rank::area).area;
    return worst;
  }

  static std::vector<std::size_t> front_of(std::vector<Rank> ranks) {
    std::sort(ranks.begin(), ranks.end());  // NOLINT(modernize-use-ranges): doubles have no total order
    std::vector<std::size_t> front;
    const Rank* leader = nullptr;
    for (const Rank& rank : ranks) {
      const bool ties =
          leader != nullptr && rank.cost == leader->cost && rank.minus_accuracy == leader->minus_accuracy;
      if (leader && !ties && rank.minus_accuracy >= leader->minus_accuracy) continue;
      leader = &rank;
      front.push_back(rank.mean);
    }
    return front;
  }

  Choices::Spread spread_of(const std::vector<std::vector<Rank>>& by_condition) const {
    bool free = true;
    bool equal = true;
    for (const std::vector<Rank>& rivals : by_condition) {
      for (const Rank& rank : rivals) {
        free = free && rank.cost == 0;
        equal = equal && rank.cost == rivals.front().cost;
      }
    }
    if (free && !designs_.empty()) return Choices::Spread::none;
    return equal && designs_.size() > 1 ? Choices::Spread::equal : Choices::Spread::varies;
  }

  std::optional<std::size_t> cheapest_on(const std::vector<std::size_t>& front,
                                         Choices::Spread spread) const {
    if (!goal_.chooses() || spread == Choices::Spread::none) return std::nullopt;
    for (const std::size_t mean : front) {
      if (!goal_.accuracy || results_.means[mean].accuracy() >= *goal_.accuracy) return mean;
    }
    return std::nullopt;
  }

  const Goal& goal_;
  const SweepResults& results_;
  bool has_overall_;
  std::vector<std::vector<std::size_t>> designs_;  ///< Per design, its means that may be chosen.
};

}  // namespace

std::vector<Miss> misses_of(const Goal& goal, const PointOutcome& outcome) {
  return unmet_bounds(goal, outcome.values, outcome.misfit);
}

Measurements as_routed(const PointOutcome& outcome, const PointOutcome& route) {
  Measurements values = outcome.values;
  const bool clock_is_set = values[clock_measure] != values[reachable_measure];
  if (!clock_is_set) values = at_clock(values, route.values[reachable_measure]);
  // A logic cell is the unit of an FPGA's area, and the estimate of its RAM blocks is exact.
  values[area_measure] += route.values[cells_measure] - values[cells_measure];
  for (const std::size_t measure : {cells_measure, rams_measure, reachable_measure, fits_measure})
    values[measure] = route.values[measure];
  values[safe_measure] = values[reachable_measure];
  return values;
}

std::vector<Miss> misses_when_routed(const Goal& goal, const PointOutcome& outcome,
                                     const PointOutcome& route) {
  if (route.values[fits_measure] == 0) return {{"route", "it could not be routed: " + route.message}};
  const Measurements values = as_routed(outcome, route);
  std::vector<Miss> misses = unmet_bounds(goal, values, "");
  if (values[clock_measure] > values[reachable_measure])
    misses.push_back(
        {"", fmt::format("it reaches only {} MHz", with_three_digits(values[reachable_measure]))});
  for (Miss& miss : misses) miss = {"route", "when routed, " + miss.reason};
  return misses;
}

std::vector<Miss> Mean::misses_by(std::size_t cost) const {
  std::vector<Miss> all = misses;
  if (cost == error_measure && declines) all.push_back(*declines);
  return all;
}

std::size_t SweepResults::succeeded() const { return std::ranges::count_if(outcomes, &PointOutcome::ok); }

SweepResults find_choices(const Plan& plan, std::vector<PointOutcome> outcomes, Routes routes) {
  SweepResults results{std::move(outcomes), std::move(routes)};
  group_points(plan, results);
  average_seeds(results);
  const auto has_winner = [&](bool keeps_margin) {
    Goal goal = plan.goal;
    goal.keeps_margin = keeps_margin;
    apply_requirements(plan, goal, results);
    return Chooser(plan, results).by(goal.cost).overall.has_value();
  };
  if (!has_winner(plan.goal.keeps_margin) && plan.goal.keeps_margin && plan.goal.chooses()) {
    results.lacks_margin = has_winner(false);
    if (!results.lacks_margin) apply_requirements(plan, plan.goal, results);
  }
  const Chooser chooser(plan, results);
  for (std::size_t measure = 0; measure < measures.size(); ++measure) {
    if (measures[measure].is_cost) results.choices[measure] = chooser.by(measure);
  }
  return results;
}

std::string requirements_text(const Plan& plan, const SweepResults& results) {
  Goal goal = plan.goal;
  const auto is_on_fpga = [](const PointOutcome& outcome) {
    return !std::isnan(outcome.values[fits_measure]);
  };
  if (!goal.allows_misfits && std::ranges::any_of(results.outcomes, is_on_fpga))
    goal.bounds[fits_measure] = 1;
  return goal.bounds_text();
}

std::optional<std::size_t> closest_design(const Plan& plan, const SweepResults& results) {
  if (!plan.is_search() || results.choices[area_measure].overall) return std::nullopt;
  std::optional<std::size_t> closest;
  const auto rank = [&](std::size_t mean) {
    return std::pair{-results.means[mean].accuracy(), results.means[mean].values[area_measure].mean};
  };
  for (std::size_t number = 0; number < results.means.size(); ++number) {
    const Mean& mean = results.means[number];
    if (mean.misses.empty() && mean.values[measure_named("right")].mean > 0 &&
        (!closest || rank(number) < rank(*closest)))
      closest = number;
  }
  return closest;
}

std::vector<std::size_t> points_of_design(const Plan& plan, const SweepResults& results, const Mean& mean) {
  const Coordinates design = design_of(plan, mean.at);
  std::vector<std::size_t> points;
  for (const Mean& other : results.means) {
    if (design_of(plan, other.at) == design)
      points.insert(points.end(), other.points.begin(), other.points.end());
  }
  return points;
}

std::size_t point_to_route(const Plan& plan, const SweepResults& results, const Mean& mean) {
  return std::ranges::max(points_of_design(plan, results, mean), {}, [&](std::size_t point) {
    return -or_highest(-results.outcomes[point].values[area_measure]);
  });
}

std::string export_command(const Plan& plan, const SweepResults& results, const Mean& mean) {
  if (mean.values[verilog_measure].mean != 1) return "";
  return plan.command(plan.points[point_to_route(plan, results, mean)].at, "rtl") +
         (plan.board.empty() ? "" : " --board " + shell_word(plan.board)) + " -o hardware";
}

std::string ruled_out_by(const Goal& goal, const Mean& mean) {
  std::vector<std::string> names;
  if (mean.accuracy() < goal.accuracy.value_or(0)) names.emplace_back("accuracy");
  for (const Miss& miss : mean.misses_by(goal.cost)) names.emplace_back(miss.name);
  if (mean.succeeded > 0 && std::isnan(mean.values[goal.cost].mean) && !goal.bounds.contains(goal.cost))
    names.emplace_back(measures[goal.cost].name);
  return joined(names, " ");
}

}  // namespace tapline::sweeps
