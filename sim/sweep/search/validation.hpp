#pragma once

#include "sim/experiment/experiment.hpp"

namespace tapline::sweeps {

/// Whether a search must set `hold_out`, since it would otherwise judge designs by labelled recordings that
/// they have learned. Throws an InputError if that leaves nothing to judge them by.
bool needs_hold_out(const Experiment& experiment);

}  // namespace tapline::sweeps
