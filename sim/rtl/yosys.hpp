#pragma once

#include "sim/rtl/export.hpp"
#include "sim/rtl/tool.hpp"

namespace tapline::rtl {

/// The text of synth.ys. With `traceable`, it also writes synth.json for every family, and lists the names of
/// registers and RAMs in synth_registers.txt.
std::string synthesis_script(const Target& target, const std::vector<std::string>& files,
                             bool traceable = false);

/// What one of an FPGA's primitives takes. An iCE40's LUT counts as a logic cell.
Size size_of_primitive(std::string_view type);

/// What synth.ys has made in a folder. For an iCE40, only nextpnr knows how the LUTs and flip-flops pack.
Size synthesised_size(const std::string& folder, const Target& target);

class Yosys {
 public:
  /// Throws if the program is missing, and names its package.
  Yosys();

  /// Runs synth.ys.
  void run(const std::string& folder, const Target& target) const;
  /// The same. It agrees if there is no latch and each module has the RAMs that the simulator lists.
  Finding synthesise(const Netlist& netlist, const Export& design, const Target& target) const;
  std::string version() const;

 private:
  std::string program_;
};

}  // namespace tapline::rtl
