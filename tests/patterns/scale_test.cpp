#include <fmt/format.h>

#include <cmath>
#include <tuple>

#include "modules/core/random.hpp"
#include "tests/patterns/loaded.hpp"

namespace tapline::testing {
namespace {

/// A heading, then 20, 20.1 ... 45.5 with `strays` after the first hundred.
std::string temperatures(const std::string& strays) {
  std::string text = "temp\n";
  for (int row = 0; row < 256; ++row)
    text += fmt::format("{}{}\n", row == 100 ? strays : "", (200 + row) / 10.0);
  return text;
}

TEST(Scales, APixelStandsForANumberWithinHalfAStep) {
  Random random{3};
  for (int round = 0; round < 1000; ++round) {
    const double low = static_cast<double>(random.below(2000)) - 1000;
    const Scale scale{low, low + static_cast<double>(1 + random.below(5000)) / 7};
    const double number = low + (scale.high - low) * static_cast<double>(random.below(1001)) / 1000;
    EXPECT_NEAR(scale.value(scale.pixel(number)), number, scale.step() * 0.5001);
    EXPECT_EQ(scale.pixel(low - 1e9), 0);
    EXPECT_EQ(scale.pixel(scale.high + 1e9), 255);
  }
}

TEST(Scales, AKeptScaleOutranksTheFittedOneAndClips) {
  const Sandbox box;
  box.write("day-1.csv", "v\n-10\n500\n0\n");
  box.write("day-2.csv", "v\n-10\n500\n0\n\n900\n-20\n");
  const std::optional<Scale> kept = Loaded(box, "{file: day-1.csv}").scale();
  ASSERT_EQ(kept, (Scale{-10, 500}));
  Loaded later(box, "{file: day-2.csv}", 1, kept);
  EXPECT_EQ(later.rows(), (Rows{{0}, {255}, {5}, {255}, {0}}));
  EXPECT_EQ(later.scale(), kept);
  EXPECT_TRUE(
      later.patterns.warnings().at(0).ends_with("day-2.csv:6: column 1 is 900 and is clipped to the memory's "
                                                "'scale: [-10, 500]'; values clipped in all: 2"));
  EXPECT_EQ(Loaded(box, "letters", 1, kept).scale(), std::nullopt);
}

TEST(Scales, AStatedScaleGivesAFileInOtherUnits) {
  const Sandbox box;
  box.write("unit.csv", "0.2,1\n");
  EXPECT_TRUE(refuses([&] { Loaded(box, "{file: unit.csv}", 1, Scale{}); },
                      {"'scale: [0, 1]' if their units differ"}));
  Loaded stated(box, "{file: unit.csv, scale: [0, 1]}", 1, Scale{});
  EXPECT_EQ(stated.rows(), (Rows{{51, 255}}));
  EXPECT_TRUE(stated.patterns.warnings().at(0).ends_with("the memory learned with 'scale: [0, 255]'"));
  EXPECT_TRUE(Loaded(box, "{file: unit.csv, scale: [0, 1]}", 1, Scale{0, 1}).patterns.warnings().empty());
}

TEST(Scales, StraysGoToTheTailsAndLeaveTheRestTheirLevels) {
  const Sandbox box;
  // 20 to 45.5 in steps of 0.1 has 255 levels, less 16 for each tail.
  for (const auto& [strays, lower, upper] :
       std::vector<std::tuple<std::string, int, int>>{{"-9999\n", 16, 0},
                                                      {"999\n999\n999\n", 0, 16},
                                                      {"-999\n9999\n", 16, 16},
                                                      {"-9999\n1e20\n", 16, 16}}) {
    box.write("data.csv", temperatures(strays));
    Loaded loaded(box, "{file: data.csv}");
    const Rows rows = loaded.rows();
    for (int row = 0; row < 100; ++row)
      EXPECT_NEAR(rows.at(row).at(0), lower + row * (255 - lower - upper) / 255.0, 0.51) << strays;
    EXPECT_EQ(rows.at(100), std::vector{lower > 0 ? 0 : 255});
    EXPECT_EQ(Loaded(box, "{file: data.csv, scale: [20, 45.5]}").rows().at(99), std::vector{99});
  }
}

TEST(Scales, EachLevelOfATailComesBackAndLevelsRiseWithTheValue) {
  Random random{3};
  for (int trial = 0; trial < 200; ++trial) {
    const auto size = [&] { return std::pow(10, 8 * random.unit() - 3); };
    Scale scale{-size(), size()};
    const double width = scale.high - scale.low;
    if (random.below(3) > 0) scale.least = scale.low - width * (0.2 + size());
    if (random.below(3) > 0) scale.greatest = scale.high + width * (0.2 + size());
    if (random.below(2) > 0) scale.knee = width / 100;
    ASSERT_TRUE(scale.is_usable());
    for (int level = 0; level < 256; ++level) {
      ASSERT_EQ(scale.pixel(scale.value(level)), level);
      ASSERT_TRUE(level == 0 || scale.value(level - 1) < scale.value(level));
    }
  }
}

TEST(Scales, StraysAreFoundInArraysAndSparseDataHasNone) {
  const Sandbox box;
  python(box, R"(
import numpy as np
wave = np.sin(np.arange(3000)).reshape(100, 30)
noise = np.random.default_rng(1).normal(size=wave.shape)
np.save('square', 1000 * np.sign(wave) + noise)
np.save('normal', noise)
np.save('spikes', 5000 * (wave > .999))
wave[70, 3] = -9999
np.save('float', wave.astype('f4'))
np.save('whole', wave.round().astype('i2')))");
  for (const std::string name : {"float", "whole"})
    EXPECT_EQ(Loaded(box, "{file: " + name + ".npy, size: 6x5}").scale().value().least, -9999);
  for (const std::string name : {"square", "normal", "spikes"})
    EXPECT_TRUE(Loaded(box, "{file: " + name + ".npy, size: 6x5}").scale().value().is_straight());
}

}  // namespace
}  // namespace tapline::testing
