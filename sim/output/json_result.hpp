#pragma once

#include <optional>

#include "sim/experiment/experiment.hpp"
#include "sim/io/atomic_file.hpp"
#include "sim/output/step_json.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// Writes the output of `--json` (docs/results.md). Nothing in it depends on the host or the time, so equal
/// runs give equal bytes.
class JsonResult {
 public:
  JsonResult(const Experiment& experiment, FrameNames& names, bool with_explanation,
             JsonWriter::Sink sink = print_result);

  /// Steps go to the sink while the simulation runs, so memory does not grow with their number.
  void explain(const StepRecord& step) { steps_->write(step); }
  void finish(const Result& result);

 private:
  const Experiment& experiment_;
  JsonWriter json_;
  std::optional<StepJson> steps_;
};

}  // namespace tapline
