#pragma once

#include "sim/run/judging.hpp"
#include "sim/run/presenter.hpp"

namespace tapline {

/// Cues the system from the stored positions, and counts how each trial ends.
void evaluate(const Evaluate& request, Lessons& lessons, Presenter& presenter, EvaluationResult& counts);

}  // namespace tapline
