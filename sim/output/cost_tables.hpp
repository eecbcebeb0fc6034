#pragma once

#include "sim/cost/estimate.hpp"
#include "sim/text/columns.hpp"

namespace tapline {

/// Headings, a row for each kind of step, and the total.
TextRows step_rows(const Result& result);

/// Headings, the modules, and the total. With more than `most` modules an array takes one row, and the
/// modules past `most` rows share another.
TextRows module_rows(const Experiment& experiment, const Result& result, const Estimate& estimate,
                     std::size_t most);
/// The same rows and one for the stream, with their sizes and clocks on the target.
TextRows hardware_rows(const Experiment& experiment, const Estimate& estimate, std::size_t most);

/// `20,300 cycles, or 380 µs at 53.4 MHz`. There are no seconds without a clock.
std::string duration_text(const Estimate& estimate, Cycles cycles);
/// Sentences on the design's fit, speed, power and energy.
std::vector<std::string> hardware_notes(const Experiment& experiment, const Estimate& estimate);


}  // namespace tapline
