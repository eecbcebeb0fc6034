#pragma once

namespace tapline {

/// Sends SystemC's messages to standard error, since standard output carries the result. If the environment
/// has `TAPLINE_FATAL_WARNINGS`, as it does in tests, a warning then aborts the program.
void route_systemc_reports();

}  // namespace tapline
