#include "modules/core/detection.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "modules/core/random.hpp"
#include "modules/detectors/thresholds.hpp"

namespace tapline::testing {
namespace {

using ::testing::ElementsAre;

/// The manual's rule, by looking ahead through the whole stream.
std::vector<Detection> by_looking_ahead(const std::vector<Scored>& steps, const DetectorSettings& settings) {
  const auto passes = [&](std::size_t at) {
    return steps[at].label != no_label && steps[at].score >= settings.thresholds[steps[at].label];
  };
  std::vector<Detection> found;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    if (!passes(at)) continue;
    std::size_t peak = at;
    for (; at < steps.size() && at <= peak + settings.patience; ++at) {
      if (passes(at) && steps[at].score > steps[peak].score) peak = at;
    }
    at = peak + settings.patience;
    if (at < steps.size()) found.push_back({at, steps[peak]});
    for (std::size_t quiet = 0; quiet < settings.rest && ++at < steps.size();)
      quiet = passes(at) ? 0 : quiet + 1;
  }
  return found;
}

TEST(Detection, PicksThePeaksThatLookingAheadWould) {
  std::size_t events = 0;
  for (std::uint64_t seed = 1; seed <= 200; ++seed) {
    Random random{seed};
    const auto score = [&] { return static_cast<std::int32_t>(random.below(12)) - 4; };
    const DetectorSettings settings{{score(), score(), score()},
                                    static_cast<std::uint16_t>(random.below(5)),
                                    static_cast<std::uint16_t>(random.below(4))};
    std::vector<Scored> steps(100);
    for (Scored& step : steps) {
      if (random.below(5) > 0) step = {static_cast<LabelNumber>(random.below(3)), score()};
    }
    const std::vector<Detection> found = detect(steps, settings);
    EXPECT_EQ(found, by_looking_ahead(steps, settings)) << "seed " << seed;
    events += found.size();
  }
  EXPECT_GT(events, 1000);
}

TEST(Detection, AHitHasTheLabelIsInTimeAndIsTheFirst) {
  const std::vector<Occurrence> occurrences{{10, 19, 0}, {22, 30, 0}, {50, 59, 1}, {70, 79, 1}};
  const std::vector<Detection> detections{{9, {0}},  {24, {0}}, {25, {0}}, {26, {0}},
                                          {55, {0}}, {65, {1}}, {70, {1}}};
  const std::nullopt_t alarm = std::nullopt;
  EXPECT_THAT(match_detections(detections, occurrences, 5), ElementsAre(alarm, 0, 1, alarm, alarm, alarm, 3));
  EXPECT_EQ(grace_steps(occurrences, 50), 25);
  EXPECT_EQ(grace_steps(occurrences, 0), 5);
}

constexpr double rehearsed_rate = 10;
constexpr std::int32_t tail_slope = 100;

/// Every 2 s there is one peak. Every tenth is an occurrence, of score `own`. The others are false, and
/// exceed x with the chance exp(-x / tail_slope).
Rehearsal rehearsal_of(std::uint64_t seed, double hours, std::int32_t own) {
  Random random{seed};
  Rehearsal rehearsal{.labels = Sequence(1), .label_capacity = 1, .full_score = 2000};
  rehearsal.steps.assign(static_cast<std::size_t>(hours * 3600 * rehearsed_rate), Scored{0, -1});
  for (std::size_t at = 19; at + 20 < rehearsal.steps.size(); at += 20) {
    const double chance = static_cast<double>(1 + random.below(1'000'000)) / 1e6;
    rehearsal.steps[at].score =
        at % 200 == 19 ? own : static_cast<std::int32_t>(-tail_slope * std::log(chance));
    if (at % 200 == 19) rehearsal.occurrences.push_back({at - 9, at, 0});
  }
  return rehearsal;
}

TEST(Thresholds, MeetARateTooLowToBeSeenInTheRehearsal) {
  constexpr double false_peaks_per_hour = 1800 * 0.9;
  constexpr std::uint64_t seeds = 16;
  for (const double rate : {0.2, 1.0, 100.0}) {
    double sum = 0;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      Rehearsal rehearsal = rehearsal_of(seed, 0.5, 2000);
      rehearsal.steps[19].score = 100;  // With one weak event, the rate alone decides.
      const FittedDetector fitted = fit_detector(rehearsal, {rate, rehearsed_rate});
      EXPECT_THAT(fitted.mostly_missed, ElementsAre());
      sum += fitted.settings.thresholds.at(0);
    }
    // One fit is off by about one slope, so the mean of 16 is off by a quarter of that.
    EXPECT_NEAR(sum / seeds, tail_slope * std::log(false_peaks_per_hour / rate), 0.7 * tail_slope) << rate;
  }
}

TEST(Thresholds, RiseTowardsHalfTheUsualScoreButStayBelowTheWeakestEvent) {
  Rehearsal rehearsal = rehearsal_of(1, 0.5, 10'000);
  EXPECT_THAT(fit_detector(rehearsal, {1, rehearsed_rate}).settings.thresholds, ElementsAre(5000));
  rehearsal.steps[19].score = 3000;
  EXPECT_THAT(fit_detector(rehearsal, {1, rehearsed_rate}).settings.thresholds, ElementsAre(2100));
}

TEST(Thresholds, NameALabelThatTheRateLeavesUnheard) {
  EXPECT_THAT(fit_detector(rehearsal_of(1, 0.5, 300), {1, rehearsed_rate}).mostly_missed, ElementsAre(0));
}

TEST(Thresholds, WithoutBackgroundKeepTheEarlierOneOrLieHalfwayToTheEvents) {
  Rehearsal rehearsal{.labels = Sequence(1), .full_score = 1000, .steps = std::vector<Scored>(40)};
  rehearsal.steps[20] = {0, 800};
  rehearsal.occurrences = {{5, 20, 0}};
  EXPECT_THAT(fit_detector(rehearsal, {}).settings.thresholds, ElementsAre(400));
  EXPECT_THAT(fit_detector(rehearsal, {}, {650}).settings.thresholds, ElementsAre(650));
  const DetectorSettings stated = fit_detector(rehearsal, {.patience = 3, .rest = 7}).settings;
  EXPECT_EQ((std::pair{stated.patience, stated.rest}), (std::pair<std::uint16_t, std::uint16_t>{3, 7}));
}

}  // namespace
}  // namespace tapline::testing
