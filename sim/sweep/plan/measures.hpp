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
};

constexpr auto measures =
    std::to_array<Measure>({{"cycles", "cycles in all"},
                            {"accuracy", "accuracy", false},
                            {"trials", "trials", false},
                            {"right", "right", false},
                            {"wrong", "wrong", false},
                            {"ambiguous", "ambiguous", false},
                            {"unknown", "unknown", false},
                            {"stored_bits", "stored bits"},
                            {"energy_estimate_pj", "energy estimate (pJ)"},
                            {"cycles_per_step", "cycles a recall step"},
                            {"worst_cycles_per_step", "cycles of the worst recall step"},
                            {"learning_cycles_per_step", "cycles a learning step"},
                            {"time_ns", "simulated time (ns)"},
                            {"modules", "modules"},
                            {"busy_cycles", "busy cycles"},
                            {"stalled_cycles", "stalled cycles"},
                            {"bits_read", "bits read"},
                            {"bits_written", "bits written"},
                            {"adds", "adds"},
                            {"multiplies", "multiplies"}});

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
