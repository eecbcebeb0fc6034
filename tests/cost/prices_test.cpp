#include "sim/cost/calibration/prices.hpp"

#include <gtest/gtest.h>

#include "modules/core/random.hpp"

namespace tapline::testing {
namespace {

/// Modules of a few of 20 adders and 20 registers, measured with up to 2% of noise.
std::vector<Equation> equations_priced_by(const Coefficients& prices, std::uint64_t seed) {
  Random random{seed};
  std::vector<Equation> equations(300);
  for (Equation& equation : equations) {
    for (const std::string category : {"add.", "add.", "register.", "register."}) {
      const std::string name = category + std::to_string(random.below(20));
      equation.terms.push_back({name, 10 + 200 * random.unit()});
    }
    equation.value = priced(equation.terms, prices) * (0.98 + 0.04 * random.unit());
  }
  return equations;
}

TEST(PriceFit, FindsThePartThatDiffersWithFewPrices) {
  const Coefficients truth{{"add", 2}, {"add.7", 5}, {"register", 1}};
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    Coefficients fitted;
    fit_prices(equations_priced_by(truth, seed), {}, fitted);
    EXPECT_LT(fitted.size(), 42 / 2) << "most parts should have their category's price";
    for (const auto& [name, price] : fitted)
      EXPECT_NEAR(price / coefficient_of(truth, name), 1, 0.08) << name;
    EXPECT_TRUE(fitted.contains("add.7"));
  }
}

TEST(PriceFit, MakesNoPartFreeAndKeepsWhatIsFixed) {
  const std::vector<Equation> equations = equations_priced_by({{"add", 2}, {"add.7", 0}, {"register", 1}}, 1);
  Coefficients fitted{{"add", 2}, {"add.3", 2.1}};
  fit_prices(equations, {"add.3"}, fitted);
  EXPECT_EQ(fitted["add"], 2);
  EXPECT_EQ(fitted["add.3"], 2.1);
  EXPECT_EQ(fitted["add.7"], 0.5);
}

}  // namespace
}  // namespace tapline::testing
