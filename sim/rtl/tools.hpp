#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/rtl/export.hpp"
#include "sim/rtl/pins.hpp"
#include "topologies/config/node.hpp"

namespace tapline::rtl {

/// The result of checking an export with an external tool.
struct CheckResult {
  bool passed = false;
  std::string report;
};

/// Throws unless its exit status is 0.
void run_tool(const std::string& program, const std::vector<std::string>& arguments,
              const std::string& folder);

/// The first line that a program prints when given one argument.
std::string first_line_of(const std::string& program, const std::string& argument);

/// The number that follows the first `label` in a tool's report.
std::optional<double> number_after(const std::string& report, std::string_view label);

/// A file that a tool wrote.
std::string read_text(const std::string& folder, const std::string& name);
/// The same, for JSON.
Node read_report(const std::string& folder, const std::string& name);

class Verilator {
 public:
  /// Throws if a program that it needs is missing, and names the package.
  Verilator();
  /// Builds the test bench and runs it. Meanwhile it calls `progress` with the cycles so far.
  CheckResult verify(const Export& design, const std::function<void(Cycles)>& progress) const;

 private:
  std::string program_;
};

/// The text of synth.ys.
std::string synthesis_script(const Target& target, const std::vector<std::string>& files,
                             std::string_view top = "tapline_stream");

/// The clock period of what synth.ys has made in a folder, for an FPGA that has no router.
double synthesised_period_ns(const std::string& folder, const Target& target);

/// What synth.ys has made in a folder. Only a router knows how the LUTs and flip-flops pack.
Size synthesised_size(const std::string& folder, const Target& target);

class Yosys {
 public:
  /// Throws if the program is missing, and names its package.
  Yosys();

  /// Runs synth.ys.
  void run(const std::string& folder, const Target& target) const;
  /// Runs synth.ys and reports on it. It passes if there is no latch and each module has the RAM bits that
  /// the simulator counts.
  CheckResult synthesise(const Netlist& netlist, const Export& design, const Target& target) const;
  std::string version() const;

 private:
  std::string program_;
};

/// What place and route measured.
struct Routing {
  std::uint64_t logic_cells = 0;
  std::uint64_t ram_blocks = 0;
  std::uint64_t dsp_blocks = 0;
  std::optional<double> clock_mhz{};   ///< None if the design does not fit.
  std::string failure{};               ///< Then, nextpnr's reason.
  std::optional<double> wanted_mhz{};  ///< What the config or the PCF file asks for.

  bool is_too_slow() const { return clock_mhz && wanted_mhz && *clock_mhz < *wanted_mhz; }
  bool is_usable() const { return clock_mhz && !is_too_slow(); }
};

class Nextpnr {
 public:
  /// The target must have a `device`. Throws if a program is missing, and names the package.
  explicit Nextpnr(const Target& target);

  /// Why nextpnr would refuse this text of a PCF file for a design with these ports, or else nothing.
  std::string refusal(const std::string& pcf, const std::vector<std::string>& ports,
                      const Target& target) const;
  /// Throws an InputError if nextpnr would refuse the file, as for a pin that the package lacks.
  void check(const Pins& pins, const Target& target, Bits word_bits) const;

  /// Places and routes what Yosys has synthesised, and writes tapline.bin if it has `pins` and reaches its
  /// clock.
  Routing route(const Export& design, const Target& target, const std::optional<Pins>& pins = {}) const;

  /// Only places and routes, in any folder that has synth.json.
  void run(const std::string& folder, const Target& target, const std::vector<std::string>& arguments) const;
  std::string version() const;

 private:
  std::string program_;
  std::string packer_;
};

/// What `Nextpnr::run` left in a folder.
Routing read_routing(const std::string& folder, const Target& target);

/// Why there is no bitstream, or else how long the design's steps take.
CheckResult report_of(const Routing& routing, const Export& design);

/// The timing and power of a standard-cell netlist, without its RAMs or wires.
struct Timing {
  double period_ns = 0;
  double leakage_pw = 0;
  double clock_pj = 0;  ///< Per cycle.
  // Per cycle, if every wire switched.
  double flip_flop_switching_pj = 0;
  double gate_switching_pj = 0;

  double power_mw(double mhz, double activity) const {
    return leakage_pw * 1e-9 +
           mhz * 1e-3 * (clock_pj + activity * (flip_flop_switching_pj + gate_switching_pj));
  }
};

/// The text of timing.tcl.
std::string timing_script();

class OpenSta {
 public:
  /// Throws if the program is missing, and names its package.
  OpenSta();

  /// Analyses what Yosys has synthesised in the folder, which must hold timing.tcl.
  Timing analyse(const std::string& folder) const;
  std::string version() const;

 private:
  std::string program_;
};

}  // namespace tapline::rtl
