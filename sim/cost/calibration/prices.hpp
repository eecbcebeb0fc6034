#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "sim/cost/model.hpp"

namespace tapline {

using TermNames = std::set<std::string>;

/// A sum of terms with unknown prices, and its measured value.
struct Equation {
  std::vector<Term> terms;
  double value = 0;
};

/// Fits a price for each category of terms, such as `add`, and one for a single name, such as `add.sums`,
/// only where the equations call for it. Terms that are `fixed`, and the categories in `prices`, keep their
/// prices.
void fit_prices(std::span<const Equation> equations, const TermNames& fixed, Coefficients& prices);

}  // namespace tapline
