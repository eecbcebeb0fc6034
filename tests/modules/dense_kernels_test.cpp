// Each instruction set must give the bits of the plain loop, so that results are the same on every CPU.
#include "modules/parts/dense_kernels.hpp"

#include <gtest/gtest.h>

#include <array>
#include <limits>
#include <numeric>

#include "tests/frames/sample_frames.hpp"

namespace tapline::frame_tests {
namespace {

constexpr std::size_t columns = 5;

template <typename Real>
std::vector<Real> reals(Random& random, std::size_t count) {
  std::vector<Real> values(count);
  for (Real& value : values) value = static_cast<Real>(2 * random.unit() - 1);
  return values;
}

/// With every length of tail after the widest block of rows.
template <typename Check>
void for_every_target_and_height(Check check) {
  on_every_target([&](const char* target) {
    for (std::size_t rows = 1; rows <= 260; ++rows) {
      SCOPED_TRACE(std::string{target} + ", " + std::to_string(rows) + " rows");
      Random random{rows};
      check(rows, random);
    }
  });
}

template <typename Real>
void check_added_columns(std::size_t rows, Random& random) {
  const auto matrix = reals<Real>(random, rows * columns);
  const auto factors = reals<Real>(random, columns);
  auto sums = reals<Real>(random, rows);
  auto expected = sums;
  for (std::size_t at = 0; at < matrix.size(); ++at) expected[at % rows] += factors[at / rows] * matrix[at];
  kernels::add_columns(sums, matrix.data(), factors);
  EXPECT_EQ(sums, expected);
}

TEST(DenseKernels, AddColumnsFromTheLeft) {
  for_every_target_and_height(check_added_columns<float>);
  for_every_target_and_height(check_added_columns<double>);
}

TEST(DenseKernels, AddAnOuterProduct) {
  for_every_target_and_height([](std::size_t rows, Random& random) {
    const auto column = reals<float>(random, rows);
    const auto factors = reals<float>(random, columns);
    auto matrix = reals<float>(random, rows * columns);
    auto expected = matrix;
    for (std::size_t at = 0; at < matrix.size(); ++at)
      expected[at] += 0.3F * factors[at / rows] * column[at % rows];
    kernels::add_outer(matrix.data(), column, 0.3F, factors);
    EXPECT_EQ(matrix, expected);
  });
}

TEST(DenseKernels, KeepSixteenPartialSumsInADotProduct) {
  for_every_target_and_height([](std::size_t rows, Random& random) {
    const auto matrix = reals<float>(random, rows * columns);
    const auto column = reals<float>(random, rows);
    std::vector<float> expected;
    for (const float* other = matrix.data(); expected.size() < columns; other += rows) {
      std::array<float, 16> partial{};
      std::size_t at = 0;
      for (; at < rows / 16 * 16; ++at) partial.at(at % 16) += column[at] * other[at];
      expected.push_back(std::accumulate(partial.begin(), partial.end(), 0.F));
      for (; at < rows; ++at) expected.back() += column[at] * other[at];
    }
    std::vector<float> products(columns);
    kernels::dots(products, matrix.data(), column);
    EXPECT_EQ(products, expected);
  });
}

TEST(DenseKernels, RoundAMeanAsIntegersDo) {
  on_every_target([](const char* target) {
    for (const std::uint32_t count : {2U, 3U, 6U, 49U, 1000U, 65'537U, 16'777'214U, 16'777'215U}) {
      // The sums on both sides of every half.
      std::vector<std::uint32_t> sums;
      Bytes expected;
      for (std::uint32_t shade = 0; shade < 255; ++shade) {
        for (const std::uint32_t rest : {(count + 1) / 2 - 1, (count + 1) / 2}) {
          const std::uint32_t sum = shade * count + rest;
          sums.push_back(sum - 1);
          expected.push_back(static_cast<std::uint8_t>((sum + count / 2) / count));
        }
      }
      Bytes mean(sums.size());
      kernels::add_to_mean(sums, Bytes(sums.size(), 1).data(), count, mean.data());
      EXPECT_EQ(mean, expected) << target << ", " << count << " frames";
    }
  });
}

TEST(DenseKernels, RoundLevelsToShadesWithHalvesDown) {
  const std::vector<double> levels{
      -9, 63.75, 63.76, 127.5, 127.51, 300, std::numeric_limits<double>::quiet_NaN()};
  const std::vector<std::pair<unsigned, Bytes>> cases{{2, {0, 0, 0, 0, 255, 255, 0}},
                                                      {3, {0, 0, 127, 127, 127, 255, 0}},
                                                      {256, {0, 64, 64, 127, 128, 255, 0}}};
  on_every_target([&](const char* target) {
    for (const auto& [shades, rounded] : cases) {
      // Repeated, so that whole vectors are used too.
      std::vector<double> many;
      Bytes expected;
      while (many.size() < 200) {
        many.insert(many.end(), levels.begin(), levels.end());
        expected.insert(expected.end(), rounded.begin(), rounded.end());
      }
      Bytes pixels(many.size());
      kernels::round_to_shades(pixels, many.data(), shades);
      EXPECT_EQ(pixels, expected) << target << ", " << shades << " shades";
    }
  });
}

}  // namespace
}  // namespace tapline::frame_tests
