#pragma once

#include "sim/cost/estimate.hpp"

namespace tapline {

/// Where a module's energy goes, in picojoules.
struct Consumption {
  Energy logic;  ///< Clocks, switching and leakage.
  Energy rams;
  double switched = 0;            ///< The part of `logic` that comes from switching.
  double switched_per_cycle = 0;  ///< What that would be if all its logic switched.
};

/// `size` is none for a kind that lists no parts. Leakage is left out if the run's length, `seconds`, is not
/// known.
Consumption consumption_of(const Target& target, const Result& run, const ModuleResult& module,
                           const std::optional<Size>& size, std::optional<double> seconds);

/// The energy according to a user's `energy` table, which prices only operations and RAM accesses.
Energy energy_by(const EnergyTable& table, const ModuleResult& module);

}  // namespace tapline
