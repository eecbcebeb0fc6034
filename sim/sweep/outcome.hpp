#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>

namespace tapline {
struct Experiment;
struct Result;
}  // namespace tapline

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

/// The position in `measures`, or their number if none has this name.
constexpr std::size_t measure_named(std::string_view name) {
  std::size_t measure = 0;
  while (measure < measures.size() && measures[measure].name != name) ++measure;
  return measure;
}

constexpr std::size_t accuracy_measure = measure_named("accuracy");

/// Stands for a number that is undefined or was not measured.
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

using Measurements = std::array<double, measures.size()>;

constexpr Measurements no_measurements = [] {
  Measurements none{};
  none.fill(no_number);
  return none;
}();

/// How a point ended.
struct Outcome {
  std::string status = "pending";  ///< Or `ok`, `timeout`, `crashed`, `error`, `stale`.
  std::string message{};           ///< Why it failed, or else its warnings.
  Measurements values = no_measurements;

  bool ok() const { return status == "ok"; }
  bool pending() const { return status == "pending"; }
};

Measurements measure_run(const Experiment& experiment, const Result& result);

/// To 12 significant digits, so that the order of a sum decides no comparison. Whole numbers stay exact.
double without_float_noise(double number);

}  // namespace tapline::sweeps
