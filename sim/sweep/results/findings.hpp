#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sim/sweep/results/requirements.hpp"

namespace tapline::sweeps {

struct Average {
  double mean = no_number;
  double margin = no_number;  ///< Half the 95% Student-t interval of the mean. It takes two numbers.
};

/// One design under one condition, over its seeds.
struct Mean {
  Coordinates at;
  std::size_t condition = 0;
  std::vector<std::size_t> points{};
  std::size_t succeeded = 0;  ///< Only these points are averaged.
  std::array<Average, measures.size()> values{};
  std::vector<Miss> misses{};  ///< Each bound that any of its seeds misses.

  /// Only then can it be chosen, since the seeds that failed may be its worst.
  bool complete() const { return succeeded == points.size(); }
  double accuracy() const { return values[accuracy_measure].mean; }
};

/// The best buys by one measure of cost, as positions in `Findings::means`.
struct Choices {
  /// What the cost says of the designs.
  enum class Spread : std::uint8_t {
    varies,
    equal,  ///< Under each condition they all cost the same, so the rule for ties decides.
    none,   ///< It is 0, or was not measured, for them all. Then none is the cheapest.
  };

  /// For each condition, cheapest first: of the means that meet the requirements, those that no other beats
  /// in one way and equals or beats in the other. Of two equal costs, the smaller design's is the lower.
  std::vector<std::vector<std::size_t>> fronts;
  /// The same across conditions. A design is charged its highest cost, and its least accurate mean stands for
  /// it.
  std::vector<std::size_t> overall_front;
  /// The first on each front that meets the goal. The report does this last step anew for the reader's
  /// target.
  std::vector<std::optional<std::size_t>> cheapest;
  std::optional<std::size_t> overall;
  Spread spread = Spread::varies;
};

/// Holds nothing of the host or the time, so equal sweeps give equal files.
struct Findings {
  std::vector<Outcome> outcomes;  ///< For each point.
  Routes routes;
  std::vector<Mean> means;
  std::vector<Coordinates> conditions;
  std::array<Choices, measures.size()> choices;  ///< Empty for a measure that is no cost.

  std::size_t succeeded() const;
};

Findings find_choices(const Plan& plan, std::vector<Outcome> outcomes, Routes routes = {});

/// The point that stands for a mean's design in place and route: its largest, under any condition and seed.
std::size_t point_to_route(const Plan& plan, const Findings& findings, const Mean& mean);

/// The command that writes that point's Verilog; empty if it has none.
std::string export_command(const Plan& plan, const Findings& findings, const Mean& mean);

/// The names of all that a mean misses, its accuracy and an unknown cost included: `accuracy fits`.
std::string ruled_out_by(const Goal& goal, const Mean& mean);

}  // namespace tapline::sweeps
