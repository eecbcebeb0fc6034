#pragma once

#include <string>

#include "sim/experiment/experiment.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// Rises when a key of the result goes away or changes its meaning.
constexpr int result_format = 1;

/// What `--json` prints (docs/results.md). It holds nothing of the host, so equal runs give equal bytes.
std::string json_result(const Experiment& experiment, const Result& result);

}  // namespace tapline
