#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <string_view>

namespace tapline::sweeps {

/// A number that every point reports: a column of the results.
struct Measure {
  std::string_view name;
  std::string_view title;
  bool is_cost = true;
  bool in_report_table = false;  ///< Accuracy and the chosen cost are there in any case.
};

constexpr auto measures = std::to_array<Measure>(
    {{.name = "cycles", .title = "cycles in all", .in_report_table = true},
     {.name = "accuracy", .title = "accuracy", .is_cost = false},
     {.name = "trials", .title = "trials", .is_cost = false},
     {.name = "right", .title = "right", .is_cost = false},
     {.name = "wrong", .title = "wrong", .is_cost = false, .in_report_table = true},
     {.name = "ambiguous", .title = "ambiguous", .is_cost = false, .in_report_table = true},
     {.name = "unknown", .title = "unknown", .is_cost = false, .in_report_table = true},
     {.name = "stored_bits", .title = "stored bits", .in_report_table = true},
     {.name = "energy_estimate_pj", .title = "energy estimate (pJ)", .in_report_table = true},
     {.name = "cycles_per_step", .title = "cycles per recall step", .in_report_table = true},
     {.name = "worst_cycles_per_step", .title = "cycles of the worst recall step"},
     {.name = "learning_cycles_per_step", .title = "cycles per learning step"},
     {.name = "time_ns", .title = "simulated time (ns)"},
     {.name = "modules", .title = "modules"},
     {.name = "busy_cycles", .title = "busy cycles"},
     {.name = "stalled_cycles", .title = "stalled cycles"},
     {.name = "bits_read", .title = "bits read"},
     {.name = "bits_written", .title = "bits written"},
     {.name = "adds", .title = "adds"},
     {.name = "multiplies", .title = "multiplies"}});

/// The position in `measures`.
constexpr std::optional<std::size_t> find_measure(std::string_view name) {
  for (std::size_t measure = 0; measure < measures.size(); ++measure) {
    if (measures[measure].name == name) return measure;
  }
  return std::nullopt;
}

/// The same, for a name that must be there.
constexpr std::size_t measure_named(std::string_view name) { return find_measure(name).value(); }

constexpr std::size_t accuracy_measure = measure_named("accuracy");
/// Decides between designs of equal cost and accuracy.
constexpr std::size_t tie_measure = measure_named("cycles");

/// Stands for a number that is undefined or was not measured.
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

using Measurements = std::array<double, measures.size()>;

constexpr Measurements no_measurements = [] {
  Measurements none{};
  none.fill(no_number);
  return none;
}();

/// To 12 significant digits, so that the order of a sum decides no comparison. Whole numbers stay exact.
double without_float_noise(double number);

}  // namespace tapline::sweeps
