#pragma once

#include <vector>

#include "sim/run/presenter.hpp"

namespace tapline {

/// Cues the system from the stored positions, and counts how each trial ends.
void evaluate(const Evaluate& request, const std::vector<const StoredSequence*>& stored,
              const Patterns& us_patterns, Presenter& presenter, EvaluationResult& counts);

}  // namespace tapline
