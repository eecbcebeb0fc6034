#include "sim/cost/calibration/fit.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "modules/core/text.hpp"

namespace tapline {
namespace {

using Names = std::set<std::string>;

double logic_of(const Size& size) { return size.logic_cells + size.logic_um2; }

double flip_flops_of(const Size& size) { return size.flip_flops; }

/// A sum of terms with unknown prices, and its measured value.
struct Equation {
  std::vector<Term> terms;
  double value = 0;
};

/// One equation per module, and one per whole design, where logic attributed to the wrong module cancels out.
std::vector<Equation> equations_of(std::span<const Sample> samples, double (*measured)(const Size&)) {
  std::vector<Equation> equations;
  for (const Sample& sample : samples) {
    Equation whole;
    for (std::size_t number = 0; number < sample.sizes.size(); ++number) {
      const Equation& own =
          equations.emplace_back(Equation{sample.model_inputs[number].terms, measured(sample.sizes[number])});
      whole.terms.insert(whole.terms.end(), own.terms.begin(), own.terms.end());
      whole.value += own.value;
    }
    if (!whole.terms.empty()) equations.push_back(std::move(whole));
  }
  return equations;
}

/// Fits prices by least squares on relative errors, with coordinate descent. No price is negative. Each is
/// regularised towards the mean of its category (`add` for `add.sums`), which also prices parts that no
/// sample had.
class PriceFit {
 public:
  /// Prices that are `fixed` keep the values that they have.
  PriceFit(const std::vector<Equation>& equations, const Coefficients& known, const Names& fixed) {
    double values = 0;
    double amounts = 0;
    for (const Equation& equation : equations) {
      values += equation.value;
      for (const Term& term : equation.terms) amounts += term.amount;
    }
    unit_ = values / amounts;
    for (const Equation& equation : equations) {
      // Small modules count for a little less, since a stray gate is a large share of them.
      const double weight = 1 / (equation.value + 100 * unit_);
      double residual = equation.value;
      for (const Term& term : equation.terms) {
        if (fixed.contains(term.name)) {
          residual -= term.amount * coefficient_of(known, term.name);
        } else {
          unknowns_[term.name].amounts[residuals_.size()] += weight * term.amount;
        }
      }
      residuals_.push_back(weight * residual);
    }
  }

  /// A category's mean is kept if `prices` already has it.
  void solve(Coefficients& prices) {
    std::map<std::string, std::vector<Unknown*>> categories;
    for (auto& [name, unknown] : unknowns_) categories[name.substr(0, name.find('.'))].push_back(&unknown);
    const Coefficients given = prices;
    for (int pass = 0; pass < 2000; ++pass) {
      for (const auto& [category, members] : categories) {
        double& mean = prices.try_emplace(category, unit_).first->second;
        double sum = 0;
        for (Unknown* member : members) sum += improve(*member, mean);
        if (!given.contains(category)) mean = sum / static_cast<double>(members.size());
      }
    }
    for (const auto& [name, unknown] : unknowns_) prices[name] = unknown.price;
  }

 private:
  struct Unknown {
    std::map<std::size_t, double> amounts;  ///< Weighted, by equation.
    double price = 0;
  };

  double improve(Unknown& unknown, double mean) {
    // A price 100% away from its category's mean is penalised as much as an 8% error in one module.
    const double pull = std::pow(0.08 / (mean + 0.3 * unit_), 2);
    double slope = pull * (mean - unknown.price);
    double curvature = pull;
    for (const auto& [equation, amount] : unknown.amounts) {
      slope += amount * residuals_[equation];
      curvature += amount * amount;
    }
    const double change = std::max(-unknown.price, slope / curvature);
    for (const auto& [equation, amount] : unknown.amounts) residuals_[equation] -= change * amount;
    return unknown.price += change;
  }

  std::map<std::string, Unknown> unknowns_;
  std::vector<double> residuals_;
  double unit_ = 1;  ///< The mean price over all terms.
};

struct TimedDesign {
  std::vector<Path> paths;
  double rough_gates = 0;
  double period_ns = 0;

  double error(const Coefficients& delay) const {
    return tapline::period_ns(paths, rough_gates, delay) / period_ns;
  }
};

std::vector<TimedDesign> timed_designs(std::span<const Sample> samples) {
  std::vector<TimedDesign> designs;
  for (const Sample& sample : samples) {
    if (sample.timing.period_ns == 0) continue;
    TimedDesign& design = designs.emplace_back(TimedDesign{.period_ns = sample.timing.period_ns});
    for (const ModelInputs& inputs : sample.model_inputs) {
      design.paths.insert(design.paths.end(), inputs.paths.begin(), inputs.paths.end());
      design.rough_gates += inputs.rough_gates;
    }
  }
  return designs;
}

/// Scales each `free` coefficient up or down, in shrinking steps, while the loss falls. A path's factor is
/// regularised towards 1, so a path that is never critical keeps its declared length.
void descend(const std::vector<TimedDesign>& designs, const Names& free, Coefficients& delay) {
  const auto loss = [&] {
    double sum = 0;
    for (const TimedDesign& design : designs) sum += std::pow(std::log(design.error(delay)), 2);
    for (const auto& [name, value] : delay)
      sum += name.starts_with("path.") ? 0.1 * std::pow(std::log(value), 2) : 0;
    return sum;
  };
  double least = loss();
  for (int round = 0; round < 60; ++round) {
    const double step = 1 + 0.3 * std::pow(0.95, round);
    for (const std::string& name : free) {
      double& value = delay.try_emplace(name, 1).first->second;
      for (const double factor : {step, 1 / step}) {
        const double before = std::exchange(value, value * factor);
        if (const double now = loss(); now < least) {
          least = now;
          break;
        }
        value = before;
      }
    }
  }
}

void fit_delays(std::span<const Sample> samples, const Names& fixed, Coefficients& delay) {
  const std::vector<TimedDesign> designs = timed_designs(samples);
  if (designs.empty()) throw std::runtime_error("no design could be routed, so there is no clock to fit");
  Names free;
  if (delay.empty()) {
    const double unit = std::ranges::min(designs, {}, &TimedDesign::period_ns).period_ns / 6;
    delay = {{"base", 2 * unit}, {"gate", unit}, {"carry", unit / 8}, {"doubling", unit / 2}};
    free = {"base", "gate", "carry", "doubling"};
    descend(designs, free, delay);
  }
  for (const TimedDesign& design : designs) {
    for (const Path& path : design.paths) {
      if (!fixed.contains("path." + path.name)) free.insert("path." + path.name);
    }
  }
  descend(designs, free, delay);
}

/// No tool here gives an FPGA's power. These are Horowitz's 45 nm figures (ISSCC 2014): 0.1 pJ for a 32-bit
/// add, and 10 pJ for 64 bits of an 8 kB RAM. Logic takes 14 times as much on an FPGA (Kuon and Rose, 2007).
Coefficients fpga_technology() {
  constexpr double adder_bit = 14 * 0.1 / 32;
  return {
      {"gate_switching_pj", 2 * adder_bit}, {"clock_pj", adder_bit / 2}, {"ram_access_pj", 10.0 / 64 / 16}};
}

Coefficients cell_technology(std::span<const Sample> samples) {
  Coefficients technology;
  for (const Sample& sample : samples) {
    Size size;
    for (const Size& own : sample.sizes) size += own;
    const auto add = [&](const char* name, double value) {
      technology[name] += value / static_cast<double>(samples.size());
    };
    const rtl::Timing& timing = sample.timing;
    add("flip_flop_um2", sample.flip_flop_um2);
    add("leakage_pw", timing.leakage_pw / size.logic_um2);
    add("clock_pj", timing.clock_pj / size.flip_flops);
    add("flip_flop_switching_pj", timing.flip_flop_switching_pj / size.flip_flops);
    add("gate_switching_pj",
        timing.gate_switching_pj / (size.logic_um2 - size.flip_flops * sample.flip_flop_um2));
  }
  // A library of cells has no RAM, so one is scaled from its flip-flop.
  technology["ram_bit_um2"] = technology["flip_flop_um2"] / 16;
  technology["ram_edge_um2"] = technology["flip_flop_um2"];
  technology["ram_access_pj"] = technology["clock_pj"];
  return technology;
}

/// The names of the terms and paths used by kinds that are not in `kinds`.
Names names_used_beside(std::span<const Sample> samples, const std::vector<std::string>& kinds) {
  Names names;
  for (const Sample& sample : samples) {
    for (const ModelInputs& inputs : sample.model_inputs) {
      if (std::ranges::count(kinds, inputs.kind) > 0) continue;
      for (const Term& term : inputs.terms) names.insert(term.name);
      for (const Path& path : inputs.paths) names.insert("path." + path.name);
    }
  }
  return names;
}

}  // namespace

void fit_target(Target& target, std::span<const Sample> samples, const std::vector<std::string>& kinds) {
  Names measured;
  for (const Sample& sample : samples) {
    for (std::size_t number = 0; number < sample.sizes.size(); ++number)
      measured.insert(sample.model_inputs[number].kind);
  }
  Names fixed;
  if (kinds.empty()) {
    target.logic = target.flip_flops = target.delay = {};
    target.technology = target.is_fpga() ? fpga_technology() : cell_technology(samples);
  } else {
    for (const std::string& kind : kinds) {
      if (!measured.contains(kind))
        throw InputError(fmt::format("no design has the kind {}; give some with --design", in_quotes(kind)));
    }
    fixed = names_used_beside(samples, kinds);
    measured = {kinds.begin(), kinds.end()};
    measured.insert(target.kinds.begin(), target.kinds.end());
  }
  target.kinds = {measured.begin(), measured.end()};

  PriceFit{equations_of(samples, logic_of), target.logic, fixed}.solve(target.logic);
  std::vector<Equation> clocked = equations_of(samples, flip_flops_of);
  for (Equation& equation : clocked) {
    std::erase_if(equation.terms, [](const Term& term) {
      return !term.name.starts_with("register") && !term.name.starts_with("control") &&
             !term.name.starts_with("ram_");
    });
  }
  PriceFit{clocked, target.flip_flops, fixed}.solve(target.flip_flops);
  fit_delays(samples, fixed, target.delay);
}

TextRows residuals(const Target& target, std::span<const Sample> samples) {
  std::map<std::string, std::vector<double>> by_kind;
  std::vector<double> wholes;
  for (const Sample& sample : samples) {
    double estimated = 0;
    double measured = 0;
    for (std::size_t number = 0; number < sample.sizes.size(); ++number) {
      const double own = priced(sample.model_inputs[number].terms, target.logic);
      const double real = logic_of(sample.sizes[number]);
      if (real > 0) by_kind[sample.model_inputs[number].kind].push_back(own / real);
      estimated += own;
      measured += real;
    }
    if (measured > 0) wholes.push_back(estimated / measured);
  }
  std::vector<double> clocks;
  for (const TimedDesign& design : timed_designs(samples)) clocks.push_back(1 / design.error(target.delay));

  TextRows rows{{"fit to the samples", "samples", "mean error", "worst"}};
  const auto add = [&](const std::string& title, const std::vector<double>& ratios) {
    double sum = 0;
    double worst = 0;
    for (const double ratio : ratios) {
      sum += std::abs(ratio - 1);
      worst = std::max(worst, std::abs(ratio - 1));
    }
    rows.push_back({title, std::to_string(ratios.size()),
                    fmt::format("{:.1f}%", 100 * sum / static_cast<double>(ratios.size())),
                    fmt::format("{:.1f}%", 100 * worst)});
  };
  for (const auto& [kind, ratios] : by_kind) add("logic of " + kind, ratios);
  add("logic of a design", wholes);
  add("clock", clocks);
  return rows;
}

}  // namespace tapline
