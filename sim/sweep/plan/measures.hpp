#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace tapline::sweeps {

/// A number that every point reports: a column of the results.
struct Measure {
  std::string_view name;
  std::string_view title;
  bool is_cost = true;
  bool in_report_table = false;  ///< Accuracy and the chosen cost are there in any case.
  bool more_is_better = false;   ///< If so, `require` sets a minimum; otherwise a maximum.
  bool is_yes_or_no = false;     ///< 1 or 0.
  bool of_design = false;        ///< It does not depend on the number of cues in the script.
  bool of_answers = false;       ///< Designs that give the same answers have the same value.
};

constexpr Measure answers_measure(std::string_view name, std::string_view title, bool more_is_better,
                                  bool in_report_table = false) {
  return {.name = name,
          .title = title,
          .is_cost = false,
          .in_report_table = in_report_table,
          .more_is_better = more_is_better,
          .of_answers = true};
}

constexpr auto measures = std::to_array<Measure>(
    {{.name = "cycles", .title = "total cycles"},
     answers_measure("accuracy", "accuracy", true),
     answers_measure("trials", "trials", true),
     answers_measure("right", "right", true),
     answers_measure("wrong", "wrong", false, true),
     answers_measure("ambiguous", "ambiguous", false),
     answers_measure("unknown", "unknown", false),
     {.name = "stored_bits", .title = "stored bits", .in_report_table = true, .of_design = true},
     {.name = "energy_estimate_pj", .title = "energy estimate (pJ)"},
     {.name = "cycles_per_step", .title = "cycles per recall step", .in_report_table = true},
     {.name = "worst_cycles_per_step", .title = "cycles of the worst recall step", .of_design = true},
     {.name = "learning_cycles_per_step", .title = "cycles per learning step", .of_design = true},
     {.name = "time_ns", .title = "simulated time (ns)"},
     {.name = "modules", .title = "modules", .of_design = true},
     {.name = "busy_cycles", .title = "busy cycles"},
     {.name = "stalled_cycles", .title = "stalled cycles"},
     {.name = "bits_read", .title = "bits read"},
     {.name = "bits_written", .title = "bits written"},
     {.name = "adds", .title = "adds"},
     {.name = "multiplies", .title = "multiplies"},
     answers_measure("answer_rate", "answer rate", true),
     {.name = "mean_absolute_error", .title = "mean absolute error", .of_answers = true},
     {.name = "area", .title = "area", .in_report_table = true, .of_design = true},
     {.name = "logic_cells", .title = "logic cells", .in_report_table = true, .of_design = true},
     {.name = "ram_blocks", .title = "RAM blocks", .in_report_table = true, .of_design = true},
     {.name = "flip_flops", .title = "flip-flops", .of_design = true},
     {.name = "memory_luts", .title = "LUTs as memory", .of_design = true},
     {.name = "dsp_blocks", .title = "DSP blocks", .of_design = true},
     {.name = "area_um2", .title = "area (µm²)", .of_design = true},
     {.name = "logic_area_um2", .title = "area of logic (µm²)", .of_design = true},
     {.name = "ram_area_um2", .title = "area of RAM (µm²)", .of_design = true},
     {.name = "clock_mhz",
      .title = "clock (MHz)",
      .is_cost = false,
      .in_report_table = true,
      .more_is_better = true,
      .of_design = true},
     {.name = "reachable_mhz",
      .title = "highest clock (MHz)",
      .is_cost = false,
      .more_is_better = true,
      .of_design = true},
     {.name = "safe_mhz",
      .title = "highest clock, less the margin (MHz)",
      .is_cost = false,
      .more_is_better = true,
      .of_design = true},
     {.name = "steps_per_second",
      .title = "steps per second",
      .is_cost = false,
      .in_report_table = true,
      .more_is_better = true,
      .of_design = true},
     {.name = "worst_step_ns", .title = "time of the worst recall step (ns)", .of_design = true},
     {.name = "power_mw", .title = "power (mW)", .in_report_table = true},
     {.name = "learning_energy_pj", .title = "energy of learning (pJ)"},
     {.name = "recall_energy_pj", .title = "energy of recall (pJ)"},
     {.name = "energy_per_step_pj", .title = "energy per recall step (pJ)"},
     {.name = "fits",
      .title = "fits",
      .is_cost = false,
      .more_is_better = true,
      .is_yes_or_no = true,
      .of_design = true},
     {.name = "has_verilog",
      .title = "has Verilog",
      .is_cost = false,
      .more_is_better = true,
      .is_yes_or_no = true,
      .of_design = true},
     answers_measure("hits", "hits", true),
     answers_measure("misses", "misses", false),
     answers_measure("false_alarms", "false alarms", false, true),
     answers_measure("hit_rate", "hit rate", true),
     answers_measure("f1", "F1", true, true),
     {.name = "false_alarms_per_hour", .title = "false alarms per hour", .of_answers = true},
     {.name = "false_alarms_per_hour_and_label",
      .title = "false alarms per hour and label",
      .in_report_table = true,
      .of_answers = true},
     answers_measure("mean_latency_frames", "mean latency (frames)", false),
     answers_measure("mean_latency_seconds", "mean latency (s)", false, true),
     answers_measure("worst_latency_seconds", "worst latency (s)", false)});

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
constexpr std::size_t answer_rate_measure = measure_named("answer_rate");
constexpr std::size_t error_measure = measure_named("mean_absolute_error");
constexpr std::size_t area_measure = measure_named("area");
constexpr std::size_t cells_measure = measure_named("logic_cells");
constexpr std::size_t rams_measure = measure_named("ram_blocks");
constexpr std::size_t clock_measure = measure_named("clock_mhz");
constexpr std::size_t reachable_measure = measure_named("reachable_mhz");
constexpr std::size_t safe_measure = measure_named("safe_mhz");
constexpr std::size_t rate_measure = measure_named("steps_per_second");
constexpr std::size_t fits_measure = measure_named("fits");
constexpr std::size_t verilog_measure = measure_named("has_verilog");
/// Decides between designs of equal cost, area and accuracy.
constexpr std::size_t tie_measure = measure_named("cycles");

/// Stands for a number that is undefined or was not measured.
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

using Measurements = std::array<double, measures.size()>;

constexpr Measurements no_measurements = [] {
  Measurements none{};
  none.fill(no_number);
  return none;
}();

/// Rounds to 12 significant digits, so that the order of a sum cannot affect a comparison. Whole numbers stay
/// exact.
double without_float_noise(double number);

/// The measurements at another clock rate. Power is left unchanged, since it does not scale simply.
Measurements at_clock(Measurements values, double megahertz);

}  // namespace tapline::sweeps
