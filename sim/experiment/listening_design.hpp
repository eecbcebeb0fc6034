#pragma once

#include "sim/experiment/experiment.hpp"

namespace tapline {

/// Builds the topology for a workload of streams, with its `detect` on. If it takes samples where the
/// workload has bands, or the other way round, the experiment gets a workload of its own. Throws InputError.
Netlist build_listening_design(Experiment& experiment, const Registry& registry);
/// For a config with `data` but no streams: throws an InputError if the topology takes samples.
void refuse_design_for_samples(Experiment& experiment, const Registry& registry);
/// The same if its netlist has a detector, which cannot classify recordings.
void refuse_detector_for_recordings(const Experiment& experiment);

}  // namespace tapline
