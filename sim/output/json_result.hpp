#pragma once

#include <string>

#include "sim/experiment/experiment.hpp"
#include "sim/output/step_table.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// Rises when a key of the result goes away or changes its meaning.
constexpr int result_format = 1;

/// Gathers `--explain` for a result, a line a step.
class JsonExplanation {
 public:
  JsonExplanation(const Netlist& netlist, FrameNames& names);

  void add(const StepRecord& step);
  const std::vector<std::string>& lines() const { return lines_; }

 private:
  const Netlist& netlist_;
  FrameNames& names_;
  Voters voters_;
  std::vector<std::string> lines_;
};

/// What `--json` prints (docs/results.md). It holds nothing of the host, so equal runs give equal bytes.
std::string json_result(const Experiment& experiment, const Result& result,
                        const JsonExplanation* explanation = nullptr);

}  // namespace tapline
