#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "modules/core/random.hpp"
#include "sim/sweep/results/sweep_results.hpp"

namespace tapline::sweeps {
namespace {

constexpr std::size_t bits_measure = measure_named("stored_bits");

/// Outcomes that a test makes up, at coordinates of design, condition and seed.
struct MadeUpSweep {
  Plan plan{.axes = {{"networks"}, {"noise", Axis::Role::condition}, {"seed", Axis::Role::seed}}};
  std::vector<PointOutcome> outcomes;

  void add(Coordinates at, double accuracy, double bits, const std::string& status = "ok") {
    plan.points.push_back({std::move(at)});
    PointOutcome& outcome = outcomes.emplace_back(PointOutcome{status});
    outcome.values[accuracy_measure] = accuracy;
    outcome.values[bits_measure] = bits;
    outcome.values[measure_named("cycles")] = 1;
  }
  SweepResults findings() const { return find_choices(plan, outcomes); }
};

TEST(SweepFindings, IntervalsFollowStudentsTable) {
  MadeUpSweep sweep;
  for (std::uint32_t seed = 0; seed < 5; ++seed) sweep.add({0, 0, seed}, 0.95, seed + 1);
  for (std::uint32_t seed = 0; seed < 2; ++seed) sweep.add({1, 0, seed}, 1, 10 + 2 * seed);
  sweep.add({2, 0, 0}, 1, 7);
  const std::vector<Mean> means = sweep.findings().means;
  EXPECT_EQ(means[0].values[bits_measure].mean, 3);
  EXPECT_NEAR(means[0].values[bits_measure].margin, 2.7764 * std::sqrt(2.5 / 5), 1e-4);
  EXPECT_EQ(means[0].accuracy(), 0.95);
  EXPECT_EQ(means[0].values[accuracy_measure].margin, 0);
  EXPECT_NEAR(means[1].values[bits_measure].margin, 12.7062, 1e-4);
  EXPECT_TRUE(std::isnan(means[2].values[bits_measure].margin));
}

TEST(SweepFindings, AFailedPointIsNeitherAveragedNorChosen) {
  MadeUpSweep sweep;
  sweep.plan.goal.accuracy = 0.9;
  sweep.add({0, 0, 0}, 1, 10);
  sweep.add({0, 0, 1}, 0, 1000, "crashed");
  sweep.add({1, 0, 0}, 0.85, 20);
  sweep.add({1, 0, 1}, 0.95, 20);
  const SweepResults findings = sweep.findings();
  EXPECT_EQ(findings.means[0].values[bits_measure].mean, 10);
  EXPECT_EQ(findings.choices[bits_measure].fronts[0], std::vector<std::size_t>{1});
  EXPECT_EQ(findings.choices[bits_measure].overall, 1U);
}

TEST(SweepFindings, TheOverallChoiceMustServeEveryCondition) {
  MadeUpSweep sweep;
  sweep.plan.goal.accuracy = 0.9;
  sweep.add({0, 0, 0}, 1, 10);
  sweep.add({0, 1, 0}, 0.5, 10);
  sweep.add({1, 0, 0}, 1, 11);
  sweep.add({1, 1, 0}, 1, 40);
  sweep.add({2, 0, 0}, 1, 30);
  sweep.add({2, 1, 0}, 0.9, 30);
  const Choices choices = sweep.findings().choices[bits_measure];
  EXPECT_EQ(choices.cheapest[0], 0U);
  EXPECT_EQ(choices.cheapest[1], 5U);
  EXPECT_EQ(choices.overall, 5U);
}

TEST(SweepFindings, TheOverallChoiceIsTheLeastWorstCostThatMeetsTheTarget) {
  for (std::uint64_t trial = 0; trial < 50; ++trial) {
    Random random{trial};
    MadeUpSweep sweep;
    sweep.plan.goal.accuracy = 0.5;
    std::vector<double> costs;  // Infinite for a design that misses.
    for (std::uint32_t design = 0; design < 8; ++design) {
      costs.push_back(0);
      for (std::uint32_t condition = 0; condition < 3; ++condition) {
        const double accuracy = static_cast<double>(random.below(9)) / 8;
        const auto bits = static_cast<double>(1 + random.below(20));
        sweep.add({design, condition, 0}, accuracy, bits);
        costs.back() = std::max(costs.back(), accuracy < 0.5 ? HUGE_VAL : bits);
      }
    }
    const auto overall = sweep.findings().choices[bits_measure].overall;
    EXPECT_EQ(overall ? costs[*overall / 3] : HUGE_VAL, std::ranges::min(costs)) << trial;
  }
}

TEST(SweepFindings, ACostOfZeroWinsOnlyAgainstOneThatIsNot) {
  MadeUpSweep sweep;
  sweep.plan.goal.accuracy = 0.9;
  sweep.add({0, 0, 0}, 0.9, 0);
  sweep.add({1, 0, 0}, 1, 0);
  EXPECT_EQ(sweep.findings().choices[bits_measure].overall, std::nullopt);
  EXPECT_EQ(sweep.findings().choices[bits_measure].cheapest[0], std::nullopt);
  sweep.add({2, 0, 0}, 1, 5);
  EXPECT_EQ(sweep.findings().choices[bits_measure].overall, 1U);
}

TEST(SweepFindings, TheWinnerIsTheCheapestThenSmallestThatMeetsEveryBound) {
  for (std::uint64_t trial = 0; trial < 200; ++trial) {
    Random random{trial};
    MadeUpSweep sweep;
    sweep.plan.goal = {0.5, bits_measure, {{rate_measure, 2}, {area_measure, 6}}};
    std::optional<std::pair<double, double>> best;
    for (std::uint32_t design = 0; design < 12; ++design) {
      const auto draw = [&](std::uint64_t values) { return static_cast<double>(1 + random.below(values)); };
      const double accuracy = draw(4) / 4;
      const std::pair bits_and_area{draw(3), draw(8)};
      bool serves = accuracy >= 0.5 && bits_and_area.second <= 6;
      for (std::uint32_t seed = 0; seed < 2; ++seed) {
        sweep.add({design, 0, seed}, accuracy, bits_and_area.first);
        Measurements& values = sweep.outcomes.back().values;
        values[area_measure] = bits_and_area.second;
        values[rate_measure] = draw(5);
        serves = serves && values[rate_measure] >= 2;
      }
      if (serves) best = std::min(best.value_or(bits_and_area), bits_and_area);
    }
    const SweepResults findings = sweep.findings();
    std::optional<std::pair<double, double>> chosen;
    if (const auto winner = findings.choices[bits_measure].overall)
      chosen = {findings.means[*winner].values[bits_measure].mean,
                findings.means[*winner].values[area_measure].mean};
    EXPECT_EQ(chosen, best) << trial;
  }
}

TEST(SweepFindings, ADesignWithNoAreaWinsNeitherOnItNorATie) {
  MadeUpSweep sweep;
  sweep.plan.goal.accuracy = 0.9;
  sweep.add({0, 0, 0}, 1, 10);
  EXPECT_EQ(sweep.findings().choices[area_measure].overall, std::nullopt);
  sweep.add({1, 0, 0}, 0.9, 10);
  sweep.outcomes[1].values[area_measure] = 1e9;
  const SweepResults findings = sweep.findings();
  EXPECT_EQ(findings.choices[area_measure].overall, 1U);
  EXPECT_EQ(findings.choices[bits_measure].overall, 1U);
  EXPECT_EQ(ruled_out_by(sweep.plan.goal, findings.means[0]), "area");
}

TEST(SweepFindings, ARateIsMetWithAMarginIfAnyDesignHasOne) {
  MadeUpSweep sweep;
  for (const std::uint32_t design : {0U, 1U}) {
    sweep.add({design, 0, 0}, 1, 10);
    Measurements& values = sweep.outcomes.back().values;
    values[area_measure] = 10 + design;
    values[clock_measure] = values[reachable_measure] = 100;
    values[safe_measure] = 90;
    values[rate_measure] = 1000 * (design + 1);
  }
  using Choice = std::pair<std::optional<std::size_t>, bool>;
  const auto choice_at = [&](double rate) {
    sweep.plan.goal.bounds[rate_measure] = rate;
    const SweepResults findings = sweep.findings();
    return Choice{findings.choices[area_measure].overall, findings.lacks_margin};
  };
  EXPECT_EQ(choice_at(899), Choice(0, false));
  EXPECT_EQ(choice_at(901), Choice(1, false));
  EXPECT_EQ(choice_at(1801), Choice(1, true));
  EXPECT_EQ(choice_at(2001), Choice(std::nullopt, false));
  sweep.plan.goal.keeps_margin = false;
  EXPECT_EQ(choice_at(999), Choice(0, false));
}

TEST(SweepFindings, TheRoutedClockDecidesWhetherARateIsMet) {
  MadeUpSweep sweep;
  sweep.plan.goal.bounds[rate_measure] = 900;
  sweep.add({0, 0, 0}, 1, 10);
  Measurements& values = sweep.outcomes[0].values;
  values[clock_measure] = values[reachable_measure] = 100;
  values[rate_measure] = 1000;
  const auto wins_at = [&](double megahertz) {
    PointOutcome route{"ok"};
    route.values[reachable_measure] = megahertz;
    route.values[fits_measure] = 1;
    return find_choices(sweep.plan, sweep.outcomes, {{0, route}}).choices[bits_measure].overall.has_value();
  };
  EXPECT_TRUE(wins_at(91));
  EXPECT_FALSE(wins_at(89));
  // A clock that the user set has to be reached.
  values[reachable_measure] = 120;
  EXPECT_FALSE(wins_at(91));
  EXPECT_TRUE(wins_at(101));
}

TEST(SweepFindings, TheFrontIsWhatNothingDominates) {
  for (std::uint64_t trial = 0; trial < 50; ++trial) {
    Random random{trial};
    MadeUpSweep sweep;
    for (std::uint32_t point = 0; point < 40; ++point)
      sweep.add({point / 2, point % 2, 0}, static_cast<double>(random.below(9)) / 8,
                static_cast<double>(random.below(9)));
    const Choices choices = sweep.findings().choices[bits_measure];
    for (std::size_t point = 0; point < 40; ++point) {
      const Measurements& own = sweep.outcomes[point].values;
      bool dominated = false;
      for (std::size_t other = point % 2; other < 40; other += 2) {
        const double saved = own[bits_measure] - sweep.outcomes[other].values[bits_measure];
        const double gained = sweep.outcomes[other].values[accuracy_measure] - own[accuracy_measure];
        dominated = dominated || (saved >= 0 && gained >= 0 && saved + gained > 0);
      }
      EXPECT_EQ(std::ranges::count(choices.fronts[point % 2], point), dominated ? 0 : 1) << trial;
    }
  }
}

}  // namespace
}  // namespace tapline::sweeps
