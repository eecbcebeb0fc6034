#pragma once

#include "sim/experiment/experiment.hpp"
#include "sim/run/result.hpp"
#include "sim/text/columns.hpp"

namespace tapline {

/// Headings, a row for each kind of step, and the total.
TextRows step_rows(const Result& result);

/// Headings, the modules, and the total. With more than `most` modules an array takes one row, and the
/// modules past `most` rows share another.
TextRows module_rows(const Experiment& experiment, const Result& result, std::size_t most);

}  // namespace tapline
