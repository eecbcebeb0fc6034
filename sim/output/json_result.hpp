#pragma once

#include <optional>

#include "sim/experiment/experiment.hpp"
#include "sim/output/json_lines.hpp"
#include "sim/output/step_json.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// Prints `--json` (docs/results.md). It holds nothing of the host, so equal runs give equal bytes.
class JsonResult {
 public:
  JsonResult(const Experiment& experiment, FrameNames& names, bool with_explanation);

  /// Steps are printed while the simulation runs, so a long run needs no more memory.
  void explain(const StepRecord& step);
  void finish(const Result& result);

 private:
  const Experiment& experiment_;
  std::optional<StepJson> steps_;
  JsonLines lines_;
};

}  // namespace tapline
