#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/sweep/plan/plan.hpp"
#include "sim/sweep/store/records.hpp"

namespace tapline::sweeps {

/// Why a design cannot be chosen, whatever its accuracy.
struct Miss {
  std::string_view name;  ///< The measure, or `route`.
  std::string reason;
};

/// The bounds that a point's estimates miss. A figure that is not known meets no bound.
std::vector<Miss> misses_of(const Goal& goal, const PointOutcome& outcome);

/// The same with what `route` measured in place of the estimates. It is a miss, too, if the design could not
/// be routed, or not at the clock that the user set.
std::vector<Miss> misses_when_routed(const Goal& goal, const PointOutcome& outcome,
                                     const PointOutcome& route);

/// A point's figures, with those that place and route measured in place of the estimates.
Measurements as_routed(const PointOutcome& outcome, const PointOutcome& route);

struct Average {
  double mean = no_number;
  double margin = no_number;  ///< Half-width of the 95% Student-t interval; needs two seeds.
};

/// One design under one condition, over its seeds.
struct Mean {
  Coordinates at;
  std::size_t condition = 0;
  std::vector<std::size_t> points{};
  std::size_t succeeded = 0;  ///< Only these points are averaged.
  std::array<Average, measures.size()> values{};
  std::vector<Miss> misses{};      ///< Each bound that any of its seeds misses.
  std::optional<Miss> declines{};  ///< A further miss, if the cost is an error that it leaves trials out of.

  /// Only a complete mean can be chosen, since the seeds that failed might have been its worst.
  bool complete() const { return succeeded == points.size(); }
  std::vector<Miss> misses_by(std::size_t cost) const;
  double accuracy() const { return values[accuracy_measure].mean; }
};

/// The Pareto fronts and cheapest designs by one measure of cost, as positions in `SweepResults::means`.
struct Choices {
  /// Whether the cost tells the designs apart.
  enum class Spread : std::uint8_t {
    varies,
    equal,  ///< Under each condition they all cost the same, so the rule for ties decides.
    none,   ///< It is 0, or was not measured, for them all. Then none is the cheapest.
  };

  /// For each condition, the Pareto front of cost against accuracy among the means that meet the
  /// requirements, cheapest first. Of two equal costs, the one with the smaller area ranks first.
  std::vector<std::vector<std::size_t>> fronts;
  /// The same across all conditions. Each design counts with its highest cost and its least accurate mean.
  /// Empty if the plan mixes families of targets.
  std::vector<std::size_t> overall_front;
  /// The first on each front that meets the goal. The report repeats this step for the accuracy that its
  /// reader enters.
  std::vector<std::optional<std::size_t>> cheapest;
  std::optional<std::size_t> overall;
  Spread spread = Spread::varies;
};

/// Nothing here depends on the host or the time, so equal sweeps give equal files.
struct SweepResults {
  std::vector<PointOutcome> outcomes;  ///< For each point.
  Routes routes;
  std::vector<Mean> means;
  std::vector<Coordinates> conditions;
  std::array<Choices, measures.size()> choices;  ///< Empty for a measure that is not a cost.
  /// No design met the goal at its safe clock, so these choices are made at the estimated clocks.
  bool lacks_margin = false;

  std::size_t succeeded() const;
};

SweepResults find_choices(const Plan& plan, std::vector<PointOutcome> outcomes, Routes routes = {});

/// What a winner must meet besides accuracy: the goal's bounds, and a fit if any target is an FPGA.
std::string requirements_text(const Plan& plan, const SweepResults& results);

/// For a search that found no winner: the most accurate design that it ran in full, of those that meet the
/// other requirements.
std::optional<std::size_t> closest_design(const Plan& plan, const SweepResults& results);

/// The points of a mean's design, over all conditions and seeds.
std::vector<std::size_t> points_of_design(const Plan& plan, const SweepResults& results, const Mean& mean);

/// The point to place and route for a mean's design: its largest, over all conditions and seeds.
std::size_t point_to_route(const Plan& plan, const SweepResults& results, const Mean& mean);

/// The command that writes that point's Verilog; empty if it has none.
std::string export_command(const Plan& plan, const SweepResults& results, const Mean& mean);

/// The names of the requirements that a mean misses, including accuracy and an unknown cost: `accuracy fits`.
std::string ruled_out_by(const Goal& goal, const Mean& mean);

}  // namespace tapline::sweeps
