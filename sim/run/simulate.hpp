#pragma once

#include <functional>
#include <vector>

#include "modules/core/observer.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// A part of a script. The `questions` are all entries that do not learn, for a system that has been loaded
/// with the `lessons`. If there are none, it is shown the first sequence that it learned.
enum class ScriptPart : std::uint8_t { all, lessons, questions };

struct RunOptions {
  std::vector<Observer*> observers;
  bool every_edge = false;  ///< Wake every module on every edge. Slower, and otherwise the same.
  bool keep_memory = false;
  bool preload = false;  ///< Lay out the loaded memory for the Verilog.
  /// Called before the first step and then every few milliseconds, with the steps done and the most that the
  /// script can take. It may throw to stop the run. No lock is held meanwhile.
  std::function<void(Steps done, Steps most)> progress;
  ScriptPart part = ScriptPart::all;
};

/// Runs the script on the design. Any thread may call it, any number of times.
Result simulate(const Experiment& experiment, const RunOptions& options = {});

}  // namespace tapline
