#pragma once

#include "sim/cost/estimate.hpp"
#include "sim/text/columns.hpp"

namespace tapline {

/// Headings, a row for each kind of step, and the total.
TextRows step_rows(const Result& result);

/// Headings, a row per module, and the total. With more than `most` modules, each array is summed into one
/// row, and all rows after the first `most` into another.
TextRows module_rows(const Experiment& experiment, const Result& result, const Estimate& estimate,
                     std::size_t most);
/// The same rows and one for the stream interface, with their sizes and clock rates on the target.
TextRows hardware_rows(const Experiment& experiment, const Estimate& estimate, std::size_t most);

/// `20,300 cycles, or 380 µs at 53.4 MHz`. Only the cycles if the clock rate is not known.
std::string duration_text(const Estimate& estimate, Cycles cycles);
/// Sentences on the design's fit, speed, power and energy.
std::vector<std::string> hardware_notes(const Experiment& experiment, const Estimate& estimate);

}  // namespace tapline
