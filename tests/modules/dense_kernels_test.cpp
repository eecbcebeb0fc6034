// Each instruction set must give the bits of the plain loop, so that results are the same on every CPU.
#include "modules/parts/dense_kernels.hpp"

#include <gtest/gtest.h>

#include <array>
#include <limits>
#include <numeric>

#include "modules/parts/matrix.hpp"
#include "tests/frames/sample_frames.hpp"

namespace tapline::frame_tests {
namespace {

constexpr std::size_t columns = 11;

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

TEST(DenseKernels, AddColumnsFromTheLeft) {
  for_every_target_and_height([](std::size_t rows, Random& random) {
    const std::size_t stride = rows + random.below(3);
    const auto matrix = reals<float>(random, stride * columns);
    const auto factors = reals<float>(random, columns);
    auto sums = reals<float>(random, rows);
    auto expected = sums;
    for (std::size_t at = 0; at < matrix.size(); ++at) {
      if (at % stride < rows) expected[at % stride] += factors[at / stride] * matrix[at];
    }
    kernels::add_columns(sums, matrix.data(), stride, factors);
    EXPECT_EQ(sums, expected);
  });
}

TEST(DenseKernels, AddScaledLevels) {
  for_every_target_and_height([](std::size_t rows, Random& random) {
    const auto values = reals<double>(random, rows);
    auto sums = reals<double>(random, rows);
    auto expected = sums;
    for (std::size_t at = 0; at < rows; ++at) expected[at] += 0.3 * values[at];
    kernels::add_scaled(sums, 0.3, values.data());
    EXPECT_EQ(sums, expected);
  });
}

TEST(DenseKernels, AddOuterProductsInTheirOrderHoweverManyWait) {
  for_every_target_and_height([](std::size_t rows, Random& random) {
    constexpr std::size_t inputs = 3;
    Matrix matrix(rows, inputs);
    std::vector<float> expected(rows * inputs);
    for (std::uint64_t left = 1 + random.below(30); left > 0; --left) {
      const auto column = reals<float>(random, rows);
      const auto factors = reals<float>(random, inputs);
      for (std::size_t at = 0; at < expected.size(); ++at)
        expected[at] += 0.3F * factors[at / rows] * column[at % rows];
      matrix.add_outer(0.3F, column, factors);
    }
    const auto first_row = static_cast<std::ptrdiff_t>(random.below(rows));
    EXPECT_EQ(matrix.times(Vector{0, 0, 1}, first_row),
              Vector(expected.end() - static_cast<std::ptrdiff_t>(rows) + first_row, expected.end()));
    State state;
    matrix.save(state, "weights");
    EXPECT_EQ(state.get<Reals>("weights"), Reals(expected.begin(), expected.end()));
  });
}

TEST(DenseKernels, KeepSixteenPartialSumsInADotProduct) {
  for_every_target_and_height([](std::size_t rows, Random& random) {
    const auto a = reals<float>(random, rows);
    const auto b = reals<float>(random, rows);
    std::array<float, 16> partial{};
    std::size_t at = 0;
    for (; at < rows / 16 * 16; ++at) partial.at(at % 16) += a[at] * b[at];
    float expected = std::accumulate(partial.begin(), partial.end(), 0.F);
    for (; at < rows; ++at) expected += a[at] * b[at];
    EXPECT_EQ(dot(a, b), expected);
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
