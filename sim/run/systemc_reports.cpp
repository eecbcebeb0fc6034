#include "sim/run/systemc_reports.hpp"

#include <cstdio>
#include <cstdlib>
#include <systemc>

namespace tapline {
namespace {

void report_on_standard_error(const sc_core::sc_report& report, const sc_core::sc_actions& actions) {
  const bool shown = (actions & sc_core::SC_DISPLAY) != 0 && (actions & sc_core::SC_THROW) == 0;
  if (shown) std::fputs((sc_core::sc_report_compose_message(report) + "\n").c_str(), stderr);
  if (shown && report.get_severity() == sc_core::SC_WARNING &&
      std::getenv("TAPLINE_FATAL_WARNINGS") != nullptr)
    std::abort();
  sc_core::sc_report_handler::default_handler(
      report, actions & ~static_cast<sc_core::sc_actions>(sc_core::SC_DISPLAY));
}

}  // namespace

void route_systemc_reports() { sc_core::sc_report_handler::set_handler(report_on_standard_error); }

}  // namespace tapline
