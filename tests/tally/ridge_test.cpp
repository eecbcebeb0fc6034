#include "modules/tally/ridge.hpp"

#include <gtest/gtest.h>

#include <array>
#include <utility>

#include "modules/core/random.hpp"

namespace tapline::testing {
namespace {

using tally::Columns;

Columns random_columns(std::size_t rows, std::size_t columns, Random& random) {
  Columns matrix(rows, columns);
  for (std::size_t column = 0; column < columns; ++column) {
    for (float& value : matrix[column]) value = static_cast<float>(random.unit());
  }
  matrix.centre();
  return matrix;
}

constexpr std::array<std::pair<std::size_t, std::size_t>, 4> examples_and_features{
    {{5, 70}, {37, 90}, {50, 7}, {90, 37}}};

// At the least of |Xw - y|^2 + ridge |w|^2, the gradient X'(Xw - y) + ridge w is 0.
TEST(Ridge, TheWeightsHaveNoGradient) {
  Random random{1};
  for (const auto& [examples, count] : examples_and_features) {
    const Columns features = random_columns(examples, count, random);
    const Columns targets = random_columns(examples, 2, random);
    const Columns weights = ridge_weights(features, targets, 0.1F);
    for (std::size_t target = 0; target < 2; ++target) {
      std::vector<double> errors(targets[target].begin(), targets[target].end());
      for (std::size_t feature = 0; feature < count; ++feature) {
        for (std::size_t at = 0; at < examples; ++at)
          errors[at] -= features[feature][at] * weights[target][feature];
      }
      for (std::size_t feature = 0; feature < count; ++feature) {
        double gradient = 0.1 * mean_square(features) * weights[target][feature];
        for (std::size_t at = 0; at < examples; ++at) gradient -= features[feature][at] * errors[at];
        EXPECT_NEAR(gradient, 0, 1e-4) << examples << " examples";
      }
    }
  }
}

TEST(Ridge, LeavingOneOutEqualsFittingWithoutIt) {
  Random random{2};
  for (const auto& [examples, count] : examples_and_features) {
    const Columns features = random_columns(examples, count, random);
    const Columns targets = random_columns(examples, 1, random);
    for (const float penalty : {0.003F, 1.F}) {
      double expected = 0;
      for (std::size_t out = 0; out < examples; ++out) {
        std::vector<std::size_t> others;
        for (std::size_t at = 0; at < examples; ++at) {
          if (at != out) others.push_back(at);
        }
        Columns known = features.with_rows(others);
        Columns wanted = targets.with_rows(others);
        const std::vector<float> means = known.centre();
        double error = wanted.centre()[0] - targets[0][out];
        const Columns weights =
            ridge_weights(known, wanted, penalty * mean_square(features) / mean_square(known));
        for (std::size_t at = 0; at < count; ++at) error += weights[0][at] * (features[at][out] - means[at]);
        expected += error * error;
      }
      EXPECT_NEAR(leave_one_out_errors(features, targets, std::array{penalty})[0], expected, expected * 2e-3);
    }
  }
}

}  // namespace
}  // namespace tapline::testing
