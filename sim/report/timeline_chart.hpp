#pragma once

#include <string>
#include <vector>

#include "sim/experiment/experiment.hpp"
#include "sim/report/timeline.hpp"
#include "sim/run/result.hpp"

namespace tapline {

/// The report's section on time, as HTML, with a lane for each of the modules `shown`, which are in order.
std::string timeline_html(const Experiment& experiment, const Timeline& timeline, const Result& result,
                          const std::vector<std::size_t>& shown);

}  // namespace tapline
