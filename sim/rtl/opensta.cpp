#include <fmt/format.h>

#include <sstream>
#include <vector>

#include "sim/io/process.hpp"
#include "sim/rtl/tools.hpp"

namespace tapline::rtl {
namespace {

// At 1 MHz, a microwatt is a picojoule per cycle. Power is linear in activity, so two reports determine it.
constexpr double timed_period_ns = 1000;
constexpr double timed_activity = 0.5;
constexpr std::string_view timing_commands =
    R"(# Written by tapline. Run `sta -exit timing.tcl` after synth.ys.
read_liberty cells.lib
read_verilog synth.v
link_design tapline_stream
set_cmd_units -time ns
create_clock -name clk -period {} [get_ports clk]
set_input_delay 0 -clock clk [delete_from_list [all_inputs] [get_ports clk]]
set_output_delay 0 -clock clk [all_outputs]
report_worst_slack -digits 4
foreach activity {{0 {}}} {{
  set_power_activity -global -activity $activity
  report_power -digits 6
}}
)";

struct Watts {
  double dynamic = 0;
  double leakage = 0;
};

/// The rows of `report_power` with this title.
std::vector<Watts> power_rows(const std::string& report, std::string_view title) {
  std::vector<Watts> rows;
  std::istringstream lines(report);
  for (std::string line, first; std::getline(lines, line);) {
    double internal = 0;
    double switching = 0;
    double leakage = 0;
    if (std::istringstream{line} >> first >> internal >> switching >> leakage && first == title)
      rows.push_back({internal + switching, leakage});
  }
  return rows;
}

}  // namespace

std::string timing_script() { return fmt::format(timing_commands, timed_period_ns, timed_activity); }

OpenSta::OpenSta() : program_(find_program("sta", "opensta")) {}

Timing OpenSta::analyse(const std::string& folder) const {
  const ProcessResult run =
      run_process(program_, {"-no_init", "-no_splash", "-exit", "timing.tcl"}, {.folder = folder});
  const std::vector<Watts> all = power_rows(run.out, "Total");
  const std::vector<Watts> flip_flops = power_rows(run.out, "Sequential");
  const std::optional<double> slack = number_after(run.out, "worst slack");
  // It exits with 0 after an error too.
  if (!slack || all.size() != 2 || flip_flops.size() != 2 ||
      (run.out + run.err).find("Error") != std::string::npos)
    throw std::runtime_error(fmt::format("{} failed:\n{}{}", program_, run.out, run.err));
  const auto switching = [](const std::vector<Watts>& rows) {
    return (rows[1].dynamic - rows[0].dynamic) * 1e6 / timed_activity;
  };
  return {timed_period_ns - *slack, all[0].leakage * 1e12, all[0].dynamic * 1e6, switching(flip_flops),
          switching(all) - switching(flip_flops)};
}

std::string OpenSta::version() const { return "OpenSTA " + first_line_of(program_, "-version"); }

}  // namespace tapline::rtl
