#pragma once

#include <string>

#include "sim/experiment/experiment.hpp"
#include "sim/report/timeline.hpp"

namespace tapline {

/// The report's section on time, as HTML.
std::string timeline_html(const Experiment& experiment, const Timeline& timeline, Cycles cycles);

}  // namespace tapline
