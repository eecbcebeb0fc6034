#include "sim/cost/calibration/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "modules/core/text.hpp"
#include "sim/cost/calibration/prices.hpp"

namespace tapline {
namespace {

double logic_of(const Size& size) { return size.logic_cells + size.logic_um2; }

double flip_flops_of(const Size& size) { return size.flip_flops; }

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

bool is_factor(const std::string& name) { return name.starts_with("path."); }

double squared_errors(const std::vector<TimedDesign>& designs, const Coefficients& delay) {
  double sum = 0;
  for (const TimedDesign& design : designs) sum += std::pow(std::log(design.error(delay)), 2);
  return sum;
}

/// Scales each `free` coefficient up or down, in shrinking steps, while the loss falls. A path's factor is
/// penalised by its distance from 1, and is dropped unless it pays for that.
void descend(const std::vector<TimedDesign>& designs, const TermNames& free, Coefficients& delay) {
  constexpr double factor_penalty = 0.08;
  const auto loss = [&] {
    double sum = squared_errors(designs, delay);
    for (const auto& [name, value] : delay)
      sum += is_factor(name) ? factor_penalty * std::abs(std::log(value)) : 0;
    return sum;
  };
  double least = loss();
  for (int round = 0; round < 40; ++round) {
    const double step = 1 + 0.3 * std::pow(0.9, round);
    for (const std::string& name : free) {
      double& value = delay.try_emplace(name, 1).first->second;
      for (const double other : {value * step, value / step, is_factor(name) ? 1 : value}) {
        if (other == value) continue;
        const double before = std::exchange(value, other);
        if (const double now = loss(); now < least) {
          least = now;
        } else {
          value = before;
        }
      }
    }
  }
  std::erase_if(delay, [&](const auto& named) { return is_factor(named.first) && named.second == 1; });
}

/// Sets the margin to the standard error to be expected on other designs, which is larger than that on those
/// fitted (Akaike's final prediction error). With too few designs to tell, the margin stays.
void fit_margin(const std::vector<TimedDesign>& designs, Target& target) {
  const auto count = static_cast<double>(designs.size());
  const auto terms = static_cast<double>(target.delay.size());
  if (count < 1.5 * terms) return;
  const double variance = squared_errors(designs, target.delay) / count * (count + terms) / (count - terms);
  target.clock_margin = std::min(0.5, 1 - std::exp(-std::sqrt(variance)));
}

std::vector<TimedDesign> designs_to_fit(std::span<const Sample> samples) {
  std::vector<TimedDesign> designs = timed_designs(samples);
  if (designs.empty()) throw std::runtime_error("no design could be routed, so there is no clock to fit");
  return designs;
}

/// Fits the delays that all paths share, from a fresh start.
TermNames fit_shared_delays(const std::vector<TimedDesign>& designs, Coefficients& delay) {
  const double unit = std::ranges::min(designs, {}, &TimedDesign::period_ns).period_ns / 6;
  TermNames names;
  for (const auto& [name, units] :
       {std::pair{"base", 2.0}, {"gate", 1}, {"carry", 0.125}, {"doubling", 0.5}}) {
    delay[name] = units * unit;
    names.insert(name);
  }
  descend(designs, names, delay);
  return names;
}

void fit_delays(std::span<const Sample> samples, const TermNames& fixed, Target& target) {
  const std::vector<TimedDesign> designs = designs_to_fit(samples);
  const bool is_fresh = target.delay.empty();
  TermNames free = is_fresh ? fit_shared_delays(designs, target.delay) : TermNames{};
  for (const TimedDesign& design : designs) {
    for (const Path& path : design.paths) {
      if (!fixed.contains("path." + path.name)) free.insert("path." + path.name);
    }
  }
  descend(designs, free, target.delay);
  if (is_fresh) fit_margin(designs, target);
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
TermNames names_used_beside(std::span<const Sample> samples, const std::vector<std::string>& kinds) {
  TermNames names;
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
  TermNames measured;
  for (const Sample& sample : samples) {
    for (std::size_t number = 0; number < sample.sizes.size(); ++number)
      measured.insert(sample.model_inputs[number].kind);
  }
  TermNames fixed;
  if (kinds.empty()) {
    target.base = nullptr;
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

  fit_prices(equations_of(samples, logic_of), fixed, target.logic);
  std::vector<Equation> clocked = equations_of(samples, flip_flops_of);
  for (Equation& equation : clocked) {
    std::erase_if(equation.terms, [](const Term& term) {
      return !term.name.starts_with("register") && !term.name.starts_with("control") &&
             !term.name.starts_with("ram_");
    });
  }
  fit_prices(clocked, fixed, target.flip_flops);
  fit_delays(samples, fixed, target);
}

void fit_speed(Target& target, std::span<const Sample> samples) {
  const std::vector<TimedDesign> designs = designs_to_fit(samples);
  double sum = 0;
  for (const TimedDesign& design : designs) sum += std::log(design.error(target.delay));
  for (auto& [name, delay] : target.delay) {
    if (!is_factor(name)) delay /= std::exp(sum / static_cast<double>(designs.size()));
  }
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
