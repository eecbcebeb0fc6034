#pragma once

#include "sim/experiment/experiment.hpp"

// The script of a config whose design listens. These throw InputError.
namespace tapline {

/// Adds an entry whose keys have been checked. Examples and background that successive entries learn become
/// one stream. `data` is null if the config has none.
void read_stream_entry(Script& script, const Node& entry, const std::string& verb, Data* data);
/// The last `share` of all that the script learns is learned last, and until then each `evaluate` tests that.
Script hold_out_streams(Script script, const Node& share);
/// Whether that would leave any event to test.
bool can_hold_out_streams(const Script& script);
/// Gives each learned label its code. Warns of events whose labels were not learned, and refuses thresholds
/// for such labels.
void note_stream_labels(Workload& workload, const Past& past);

}  // namespace tapline
