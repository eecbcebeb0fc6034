// Least squares on relative errors, by coordinate descent. A name's price is its category's plus a
// correction. Corrections are penalised by their size (the lasso), which leaves most of them at exactly 0.
#include "sim/cost/calibration/prices.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace tapline {
namespace {

/// Doubling a name's price must lower the sum of the squared errors by this much. Cross-validation chose it.
constexpr double correction_penalty = 0.03;
/// No part is free: a correction leaves at least this share of the category's price.
constexpr double least_share_of_category = 0.25;
/// The weight of a first guess, which decides only what the equations leave open.
constexpr double guess_weight = 0.03;
/// The first guess for a module's control logic, in mean prices. Modules this small count for less, since a
/// stray gate is a large share of them.
constexpr double control_units = 50;

struct Unknown {
  std::vector<std::pair<std::size_t, double>> amounts;  ///< Weighted, by equation.
  double value = 0;

  void add(std::size_t equation, double amount) {
    if (amounts.empty() || amounts.back().first != equation) amounts.emplace_back(equation, 0);
    amounts.back().second += amount;
  }
};

struct Category {
  Unknown price;
  double guess = 0;  ///< 0 if the price is given.
  std::map<std::string, Unknown> corrections;
};

class PriceFit {
 public:
  PriceFit(std::span<const Equation> equations, const TermNames& fixed, const Coefficients& known) {
    const double unit = mean_price(equations);
    for (const Equation& equation : equations) {
      const double weight = 1 / (equation.value + 2 * control_units * unit);
      double residual = equation.value;
      for (const Term& term : equation.terms) {
        if (fixed.contains(term.name)) {
          residual -= term.amount * coefficient_of(known, term.name);
          continue;
        }
        const std::string name = term.name.substr(0, term.name.find('.'));
        Category& category = categories_[name];
        if (const auto given = known.find(name); given != known.end()) {
          category.price.value = given->second;
          residual -= term.amount * given->second;
        } else {
          category.guess = name == "control" ? control_units * unit : unit;
          category.price.add(residuals_.size(), weight * term.amount);
        }
        if (name != term.name) category.corrections[term.name].add(residuals_.size(), weight * term.amount);
      }
      residuals_.push_back(weight * residual);
    }
  }

  void solve(Coefficients& prices) {
    for (int pass = 0; pass < 1000; ++pass) {
      for (auto& [name, category] : categories_) {
        if (category.guess > 0) improve_price(category);
        for (auto& [term, correction] : category.corrections)
          improve_correction(correction, category.price.value);
      }
    }
    for (const auto& [name, category] : categories_) {
      if (category.price.value > 0) prices[name] = category.price.value;
      for (const auto& [term, correction] : category.corrections) {
        prices.erase(term);
        if (correction.value != 0) prices[term] = category.price.value + correction.value;
      }
    }
  }

 private:
  /// Half the first and second derivatives of the loss, the first with its sign changed.
  struct Pull {
    double slope = 0;
    double curvature = 0;
  };

  static double mean_price(std::span<const Equation> equations) {
    double values = 0;
    double amounts = 0;
    for (const Equation& equation : equations) {
      values += equation.value;
      for (const Term& term : equation.terms) amounts += term.amount;
    }
    return values / amounts;
  }

  Pull pull_on(const Unknown& unknown) const {
    Pull pull;
    for (const auto& [equation, amount] : unknown.amounts) {
      pull.slope += amount * residuals_[equation];
      pull.curvature += amount * amount;
    }
    return pull;
  }

  void set(Unknown& unknown, double value) {
    const double change = value - std::exchange(unknown.value, value);
    if (change == 0) return;
    for (const auto& [equation, amount] : unknown.amounts) residuals_[equation] -= change * amount;
  }

  void improve_price(Category& category) {
    Unknown& price = category.price;
    const auto [slope, curvature] = pull_on(price);
    const double stiffness = std::pow(guess_weight / category.guess, 2);
    const double change = (slope + stiffness * (category.guess - price.value)) / (curvature + stiffness);
    set(price, std::max(0.0, price.value + change));
  }

  void improve_correction(Unknown& correction, double price) {
    const auto [slope, curvature] = pull_on(correction);
    const double best = correction.value + slope / curvature;
    const double size = price > 0 ? std::abs(best) - correction_penalty / (2 * price * curvature) : 0;
    set(correction,
        size > 0 ? std::max(std::copysign(size, best), (least_share_of_category - 1) * price) : 0);
  }

  std::map<std::string, Category> categories_;
  std::vector<double> residuals_;
};

}  // namespace

void fit_prices(std::span<const Equation> equations, const TermNames& fixed, Coefficients& prices) {
  PriceFit{equations, fixed, prices}.solve(prices);
}

}  // namespace tapline
