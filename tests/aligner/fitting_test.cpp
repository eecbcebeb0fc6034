// Each test makes data whose right settings are known, and judges on a part that was not learned.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "tests/aligner/rig.hpp"

namespace tapline::testing {
namespace {

using MakeRecording = std::function<Signal(std::uint8_t label)>;

void learn_classes(AlignerRig& rig, std::uint8_t classes, int each, const MakeRecording& make) {
  for (std::uint8_t label = 0; label < classes; ++label) {
    for (int take = 0; take < each; ++take) rig.learn(make(label), label);
  }
  rig.settle();
}

int right_of_100(AlignerRig& rig, std::uint8_t classes, const MakeRecording& make) {
  int right = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const auto label = static_cast<std::uint8_t>(trial % classes);
    right += rig.classify(make(label)) == label ? 1 : 0;
  }
  return right;
}

std::vector<Signal> walks(Random& random, std::size_t count, std::size_t frames, std::size_t pixels,
                          int stride) {
  std::vector<Signal> signals(count);
  for (Signal& signal : signals) signal = random_walk(random, frames, pixels, stride);
  return signals;
}

TEST(AlignerFit, TakesSlopesWhereEachRecordingHasAnOffsetOfItsOwn) {
  Random random{1};
  const MakeRecording make = [&](std::uint8_t label) {
    const auto offset = static_cast<double>(20 + random.below(200));
    Signal signal;
    for (int step = 0; step < 40; ++step)
      signal.push_back({static_cast<std::uint8_t>(offset + 6 * std::sin(step * (0.3 + 0.2 * label)))});
    return with_noise(random, signal, 1);
  };
  AlignerRig fitted{1, true};
  AlignerRig levels{1, true, {{"slope", 0_n}}};
  for (AlignerRig* rig : {&fitted, &levels}) learn_classes(*rig, 3, 6, make);
  EXPECT_EQ(fitted.statistic("level"), 0U);
  EXPECT_GE(right_of_100(fitted, 3, make), 97);
  EXPECT_LE(right_of_100(levels, 3, make), 70);
}

TEST(AlignerFit, CentresFramesWhoseBrightnessMeansNothing) {
  Random random{2};
  const std::vector<Signal> classes = walks(random, 4, 12, 8, 60);
  const MakeRecording make = [&](std::uint8_t label) {
    Signal signal = classes[label];
    for (Levels& frame : signal) {
      const std::uint64_t brightness = random.below(220);
      for (std::uint8_t& pixel : frame) pixel = static_cast<std::uint8_t>(pixel / 10 + brightness);
    }
    return with_noise(random, signal, 2);
  };
  AlignerRig rig{8, true};
  learn_classes(rig, 4, 4, make);
  EXPECT_EQ(rig.statistic("centre"), 1U);
  EXPECT_EQ(right_of_100(rig, 4, make), 100);
}

TEST(AlignerFit, ServesClassesThatDifferInTimingAndThoseWhoseTimingVaries) {
  Random random{3};
  const auto pulses = [&](const std::vector<std::size_t>& times) {
    Signal signal(60, Levels{20});
    for (const std::size_t time : times) std::fill_n(&signal[time], 4, Levels{200});
    return with_noise(random, signal, 10);
  };
  const MakeRecording when = [&](std::uint8_t label) { return pulses({25U + 4 * label}); };
  const MakeRecording how_many = [&](std::uint8_t label) {
    std::vector<std::size_t> times{8 + random.below(8), 44 + random.below(8)};
    if (label == 1) times.push_back(26 + random.below(8));
    return pulses(times);
  };
  for (const MakeRecording& make : {when, how_many}) {
    AlignerRig rig{1, true};
    learn_classes(rig, 2, 6, make);
    EXPECT_GE(right_of_100(rig, 2, make), 98);
  }
}

// The takes of one class are alike, so it is the classes that make the sample large enough to judge a rate.
TEST(AlignerFit, AcceptsUnknownClassesAtAboutTheRateAskedFor) {
  Random random{4};
  const std::vector<Signal> classes = walks(random, 100, 10, 6, 40);
  const MakeRecording make = [&](std::uint8_t label) { return with_noise(random, classes[label], 30); };
  for (const auto& [rate, least, most] : {std::tuple{0.05, 0, 12}, {0.5, 25, 70}, {1.0, 100, 100}}) {
    AlignerRig rig{6, true, {{"false_accepts", rate}}};
    learn_classes(rig, 100, 2, make);
    int accepted = 0;
    for (const Signal& stranger : walks(random, 100, 10, 6, 40))
      accepted += rig.classify(with_noise(random, stranger, 30)) ? 1 : 0;
    EXPECT_GE(accepted, least) << rate;
    EXPECT_LE(accepted, most) << rate;
    EXPECT_GE(right_of_100(rig, 100, make), 95) << rate;
  }
}

TEST(AlignerFit, ForecastsANoisyCycleBetterThanAnyOnePlaceCould) {
  Random random{5};
  Signal cycle;
  for (int step = 0; step < 2000; ++step)
    cycle.push_back({static_cast<std::uint8_t>(128 + 90 * std::sin(step * 0.5236))});
  const Signal series = with_noise(random, cycle, 15);
  AlignerRig rig{1, false};
  rig.learn(played(series, 0, 1500));
  rig.settle();
  Signal unseen = played(series, 1500, 500);
  std::fill_n(&unseen[480], 10, Levels{0});
  const std::vector<Token> answers = rig.predict(unseen);
  double error = 0;
  for (std::size_t step = 20; step < 470; ++step)
    error += std::abs(rig.frame_of(answers[step]).at(0) - unseen[step + 1][0]) / 450.0;
  // The noise alone costs 7.7, and a forecast that is another noisy frame 10.3.
  EXPECT_LT(error, 9.3);
  EXPECT_GT(answers[489].novelty, 5 * answers[469].novelty);
}

TEST(AlignerFit, BehindADelayLineForecastsAboutAsWellAsTheNearestWindow) {
  constexpr std::size_t delay = 2;
  constexpr std::size_t learned = 1000;
  constexpr std::size_t window = 8;
  Signal series;
  for (int step = 0; step < 1300; ++step) {
    const double level = 128 + 80 * std::sin(step / 7.0) + 40 * std::sin(step / 3.1);
    series.push_back({static_cast<std::uint8_t>(level)});
  }
  AlignerRig rig{1, false};
  rig.step({}, {});
  for (std::size_t step = delay; step < learned; ++step)
    rig.step(rig.token_of(Mode::learn, series[step - delay]), rig.token_of(Mode::learn, series[step]));
  rig.settle();
  const std::vector<Token> answers = rig.predict(played(series, learned, 290));

  int error = 0;
  int window_error = 0;
  for (std::size_t now = learned + window; now < learned + answers.size(); ++now) {
    std::pair nearest{std::numeric_limits<int>::max(), std::size_t{0}};
    for (std::size_t then = window; then + delay + 1 < learned; ++then) {
      int distance = 0;
      for (std::size_t back = 0; back < window; ++back)
        distance += std::abs(series[now - back][0] - series[then - back][0]);
      nearest = std::min(nearest, {distance, then});
    }
    const int right = series[now + delay + 1][0];
    error += std::abs(rig.frame_of(answers[now - learned]).at(0) - right);
    window_error += std::abs(series[nearest.second + delay + 1][0] - right);
  }
  EXPECT_LT(error, window_error * 5 / 4);
}

TEST(AlignerFit, RecallsAFilmWithCutsAtAnySpeedAndDeclinesWhatItNeverSaw) {
  Random random{6};
  // The film goes on, unseen, in the last scene that was learned and in a new one.
  Signal film;
  for (const Signal& scene : walks(random, 4, 110, 256, 6))
    film.insert(film.end(), scene.begin(), scene.end());
  AlignerRig rig{256, false};
  rig.learn(played(film, 0, 260));
  rig.settle();
  for (std::size_t first = 0; first < 235; first += 5) {
    EXPECT_EQ(rig.recall(played(film, first, 10), 5), played(film, first + 10, 5)) << first;
    for (const std::size_t halves : {1, 2, 4}) {
      const Signal cue = with_noise(random, played(film, first, 10, halves), 20);
      const auto next = static_cast<Place>(first + 9 * halves / 2 + 1);
      EXPECT_EQ(rig.recall(cue, 1).size(), 1U) << first << " " << halves;
      EXPECT_NEAR(rig.last().place, next, 2) << halves;
    }
  }
  int answered = 0;
  for (std::size_t first = 280; first < 430; ++first) {
    answered += rig.recall(played(film, first, 10), 1).empty() ? 0 : 1;
    EXPECT_TRUE(rig.predict(played(film, first, 10)).back().place != no_place);
  }
  EXPECT_LE(answered, 7);
}

TEST(AlignerFit, AGivenSettingIsKeptAndTheRestAreFitted) {
  Random random{7};
  const std::vector<Signal> classes = walks(random, 3, 10, 4, 40);
  AlignerRig rig{4, true, {{"warp", 123_n}, {"level", 0_n}}};
  learn_classes(rig, 3, 3, [&](std::uint8_t label) { return with_noise(random, classes[label], 5); });
  EXPECT_EQ(rig.statistic("warp"), 123U);
  EXPECT_EQ(rig.statistic("level"), 0U);
  EXPECT_GT(rig.statistic("slope"), 0U);
  EXPECT_GT(rig.statistic("edge"), 0U);
}

TEST(AlignerFit, RefusesADamagedMemory) {
  const auto load = [](const std::string& name, const Wholes& array) {
    AlignerRig rig{1, false};
    rig.learn({{1}, {2}});
    rig.settle();
    State state = rig.aligner().save();
    state.arrays[name] = array;
    AlignerRig other{1, false};
    for (const Levels& frame : Signal{{1}, {2}}) other.token_of(Mode::learn, frame);
    other.aligner().load(state);
  };
  EXPECT_NO_THROW(load("keys", {no_slot, 1, 0}));
  EXPECT_THROW(load("keys", {no_slot, 0, 2}), InputError);
  EXPECT_THROW(load("keys", {no_slot, 0}), InputError);
  EXPECT_THROW(load("replies", {2, AlignerAnswer{AlignerAnswer::Source::labels, 0}.number(), 1}), InputError);
  EXPECT_THROW(load("neighbours", {3}), InputError);
  EXPECT_THROW(load("level", {0}), InputError);
  EXPECT_THROW(load("forget", {64}), InputError);
}

}  // namespace
}  // namespace tapline::testing
