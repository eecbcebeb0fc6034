#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/experiment/experiment.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// In picojoules.
struct Energy {
  double learning = 0;
  double recalling = 0;

  double total() const { return learning + recalling; }
  Energy& operator+=(const Energy& other);
};

struct ModuleEstimate {
  std::optional<Size> size;  ///< None if its kind lists no parts.
  std::optional<double> period_ns;
  Energy energy;
  bool checked = false;  ///< It has Verilog, and the target was calibrated on its kind.
};

/// The estimated cost of the exported design, `tapline_stream`, on the experiment's target. docs/cost.md says
/// how each figure is found.
struct Estimate {
  const Family* family = nullptr;
  std::vector<ModuleEstimate> modules;  ///< In the netlist's order.
  ModuleEstimate stream;                ///< What the stream's interface adds.
  bool checked = false;                 ///< Whether every module is checked.

  // These three are none if any kind lists no parts.
  std::optional<Size> size;
  std::optional<double> reachable_mhz;
  std::optional<double> safe_mhz;          ///< That, less the target's margin.
  std::optional<double> clock_mhz;         ///< The config's, or else the highest reachable.
  std::optional<double> steps_per_second;  ///< Of the slowest step of recall.
  std::optional<bool> fits;                ///< None for standard cells.
  std::string misfit;                      ///< `needs 9,100 logic cells of 7,680`.

  Energy energy;  ///< Of the modules.
  std::optional<double> recall_step_pj;
  std::optional<double> power_mw;  ///< The mean over the run.
  // What OpenSTA can check: the power without RAMs, and the mean share of the logic that switches in a cycle.
  std::optional<double> logic_power_mw;
  std::optional<double> activity;

  std::optional<double> seconds(Cycles cycles) const;
  /// Whether the config's clock is faster than the design can reach.
  bool is_overclocked() const { return reachable_mhz && clock_mhz > reachable_mhz; }
};

Estimate estimate_of(const Experiment& experiment, const Result& result);

/// A number about a whole design, as results and sweeps name it.
struct Figure {
  const char* name;
  std::optional<double> (*of)(const Estimate&);  ///< None if it does not apply.
  enum class Form : std::uint8_t { real, whole, yes_or_no } form = Form::real;
};

/// `size_figures` are the first of `figures`: those that come from `Size`.
std::span<const Figure> figures();
std::span<const Figure> size_figures();

}  // namespace tapline
