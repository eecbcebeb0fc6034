#pragma once

#include <string>

#include "sim/patterns/row_times.hpp"
#include "sim/report/chart_group.hpp"
#include "sim/run/listening_result.hpp"

namespace tapline {

/// Step 0 is row `first` of the times, which may end a little too soon. Without times, it is `otherwise`.
TimeAxis axis_of(RowTimes times, std::size_t first, TimeAxis otherwise);

/// A stream's scores with its detections and events, and the curve of hits against false alarms.
std::string stream_charts_html(const Listening& listening);

}  // namespace tapline
