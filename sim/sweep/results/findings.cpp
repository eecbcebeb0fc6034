#include "sim/sweep/results/findings.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <span>

namespace tapline::sweeps {
namespace {

/// Finding a quantile takes longer than all the rest of a mean, and nearly all means need the same one.
class Estimator {
 public:
  Estimate operator()(std::span<const double> numbers) {
    if (numbers.empty()) return {};
    const auto count = static_cast<double>(numbers.size());
    // Sums of differences from the first are exact when all are equal.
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

void group_points(const Plan& plan, Findings& findings) {
  std::map<Coordinates, std::size_t> means;
  std::map<Coordinates, std::size_t> conditions;
  for (std::size_t point = 0; point < plan.points.size(); ++point) {
    const Coordinates at = plan.without_seed(plan.points[point].at);
    const auto [mean, new_mean] = means.try_emplace(at, means.size());
    if (new_mean) {
      const auto [condition, new_condition] =
          conditions.try_emplace(plan.only(at, {Axis::Role::condition}), conditions.size());
      if (new_condition) findings.conditions.push_back(condition->first);
      findings.means.push_back({at, condition->second});
    }
    findings.means[mean->second].points.push_back(point);
    findings.means[mean->second].succeeded += findings.outcomes[point].ok() ? 1 : 0;
  }
}

void average_seeds(Findings& findings) {
  Estimator estimate;
  std::vector<double> numbers;
  for (Mean& mean : findings.means) {
    for (std::size_t measure = 0; measure < measures.size(); ++measure) {
      numbers.clear();
      for (const std::size_t point : mean.points) {
        const Outcome& outcome = findings.outcomes[point];
        if (outcome.ok() && !std::isnan(outcome.values[measure])) numbers.push_back(outcome.values[measure]);
      }
      mean.values[measure] = estimate(numbers);
    }
  }
}

class Chooser {
 public:
  Chooser(const Plan& plan, const Findings& findings) : goal_(plan.goal), findings_(findings) {
    std::map<Coordinates, std::size_t> designs;
    for (std::size_t number = 0; number < findings.means.size(); ++number) {
      const Mean& mean = findings.means[number];
      if (!mean.complete() || std::isnan(mean.accuracy())) continue;
      const auto [design, fresh] =
          designs.try_emplace(plan.only(mean.at, {Axis::Role::design}), designs.size());
      if (fresh) designs_.emplace_back();
      designs_[design->second].push_back(number);
    }
  }

  Choices by(std::size_t cost) const {
    std::vector<std::vector<Rank>> by_condition(findings_.conditions.size());
    std::vector<Rank> at_worst;
    std::vector<Rank> ranks;
    for (const std::vector<std::size_t>& design : designs_) {
      ranks.clear();
      for (const std::size_t mean : design) {
        if (std::isnan(findings_.means[mean].values[cost].mean)) continue;
        ranks.push_back(rank_of(mean, cost));
        by_condition[findings_.means[mean].condition].push_back(ranks.back());
      }
      if (ranks.size() == by_condition.size()) at_worst.push_back(worst_of(ranks));
    }
    Choices choices{.overall_front = front_of(std::move(at_worst)), .spread = spread_of(by_condition)};
    choices.overall = cheapest_on(choices.overall_front, choices.spread);
    for (std::vector<Rank>& rivals : by_condition) {
      choices.fronts.push_back(front_of(std::move(rivals)));
      choices.cheapest.push_back(cheapest_on(choices.fronts.back(), choices.spread));
    }
    return choices;
  }

 private:
  /// The lesser is the better buy.
  struct Rank {
    double cost = 0;
    double minus_accuracy = 0;
    double tie = 0;
    std::size_t mean = 0;

    auto operator<=>(const Rank&) const = default;
  };

  Rank rank_of(std::size_t number, std::size_t cost) const {
    const Mean& mean = findings_.means[number];
    return {mean.values[cost].mean, -mean.accuracy(), mean.values[tie_measure].mean, number};
  }

  static Rank worst_of(std::span<const Rank> ranks) {
    Rank worst = std::ranges::max(ranks, {},
                                  [](const Rank& rank) { return std::pair{rank.minus_accuracy, rank.cost}; });
    worst.cost = std::ranges::max(ranks, {}, &Rank::cost).cost;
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
    if (!goal_.accuracy || spread == Choices::Spread::none) return std::nullopt;
    for (const std::size_t mean : front) {
      if (findings_.means[mean].accuracy() >= *goal_.accuracy) return mean;
    }
    return std::nullopt;
  }

  const Goal& goal_;
  const Findings& findings_;
  std::vector<std::vector<std::size_t>> designs_;  ///< The means of each that can be chosen.
};

}  // namespace

std::size_t Findings::succeeded() const { return std::ranges::count_if(outcomes, &Outcome::ok); }

Findings find_choices(const Plan& plan, std::vector<Outcome> outcomes) {
  Findings findings{std::move(outcomes)};
  group_points(plan, findings);
  average_seeds(findings);
  const Chooser chooser(plan, findings);
  for (std::size_t measure = 0; measure < measures.size(); ++measure) {
    if (measures[measure].is_cost) findings.choices[measure] = chooser.by(measure);
  }
  return findings;
}

}  // namespace tapline::sweeps
