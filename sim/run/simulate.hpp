#pragma once

#include <functional>
#include <vector>

#include "modules/core/observer.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/run/result.hpp"

namespace tapline {

struct RunOptions {
  std::vector<Observer*> observers;
  bool every_edge = false;  ///< Wake every module on every edge. Slower, and otherwise the same.
  bool keep_memory = false;
  bool preload = false;  ///< Lay out the loaded memory for the Verilog.
  /// Called now and then with the steps done and the most that the script can take.
  std::function<void(Steps done, Steps most)> progress;
};

/// Runs the script on the design. SystemC allows this once a process.
Result simulate(const Experiment& experiment, const RunOptions& options = {});

}  // namespace tapline
