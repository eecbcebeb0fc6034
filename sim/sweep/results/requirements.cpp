#include "sim/sweep/results/requirements.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tapline::sweeps {
namespace {

std::string reason_for(std::size_t number, double value, const std::string& misfit) {
  if (std::isnan(value)) return fmt::format("{} is not known", measures[number].name);
  if (number == fits_measure) return misfit;
  if (number == verilog_measure) return "it has no Verilog";
  return fmt::format("{} is {}", measures[number].name, amount_text(value));
}

std::vector<Miss> unmet_bounds(const Goal& goal, Measurements values, const std::string& misfit) {
  // A clock that the design cannot reach must not help it to meet a rate.
  if (values[clock_measure] > values[reachable_measure]) values = at_clock(values, values[reachable_measure]);
  std::vector<Miss> misses;
  for (const auto& [measure, bound] : goal.bounds) {
    const double value = values[measure];
    if (measures[measure].more_is_better ? value >= bound : value <= bound) continue;
    misses.push_back({measures[measure].name, reason_for(measure, value, misfit)});
  }
  return misses;
}

}  // namespace

std::vector<Miss> misses_of(const Goal& goal, const Outcome& outcome) {
  return unmet_bounds(goal, outcome.values, outcome.misfit);
}

Measurements as_routed(const Outcome& outcome, const Outcome& route) {
  Measurements values = outcome.values;
  const bool clock_is_set = values[clock_measure] != values[reachable_measure];
  if (!clock_is_set) values = at_clock(values, route.values[reachable_measure]);
  // A logic cell is the unit of an FPGA's area, and the estimate of its RAM blocks is exact.
  values[area_measure] += route.values[cells_measure] - values[cells_measure];
  for (const std::size_t measure : {cells_measure, rams_measure, reachable_measure, fits_measure})
    values[measure] = route.values[measure];
  return values;
}

std::vector<Miss> misses_when_routed(const Goal& goal, const Outcome& outcome, const Outcome& route) {
  if (route.values[fits_measure] == 0) return {{"route", "it could not be routed: " + route.message}};
  const Measurements values = as_routed(outcome, route);
  std::vector<Miss> misses = unmet_bounds(goal, values, "");
  if (values[clock_measure] > values[reachable_measure])
    misses.push_back({"", fmt::format("it reaches only {} MHz", amount_text(values[reachable_measure]))});
  for (Miss& miss : misses) miss = {"route", "when routed, " + miss.reason};
  return misses;
}

}  // namespace tapline::sweeps
