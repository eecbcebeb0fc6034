#pragma once

#include "sim/run/driver.hpp"
#include "sim/run/judging.hpp"
#include "sim/run/presenter.hpp"
#include "sim/run/result.hpp"

namespace tapline {

class Simulation;

/// Tests the system on what it stored or on given sequences, and counts how each trial ends.
void evaluate(const Evaluate& request, const Experiment& experiment, Lessons& lessons, Presenter& presenter,
              Driver& driver, Forecasts forecasts, EvaluationResult& counts);

/// Why a design declined nearly all of its trials, and what to try. Empty if it did not.
std::string advice_on(const EvaluationResult& counts, const Experiment& experiment, const Lessons& lessons,
                      const Simulation& simulation);

}  // namespace tapline
