#pragma once

#include <string>

#include "sim/experiment/experiment.hpp"
#include "sim/output/entry_view.hpp"

namespace tapline {

/// The charts of a `predict` or an `evaluate`: its forecast, novelty, alignment and confusion matrix. Empty
/// if the entry has none. Their size is bounded, however long the sequence is.
std::string charts_html(const Experiment& experiment, const EntryResult& result, const Confusion& confusion);

}  // namespace tapline
