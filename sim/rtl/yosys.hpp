#pragma once

#include "sim/rtl/export.hpp"
#include "sim/rtl/tool.hpp"

namespace tapline::rtl {

/// The text of synth.ys.
std::string synthesis_script(const Target& target, const std::vector<std::string>& files);

class Yosys {
 public:
  /// Throws if the program is missing, and names its package.
  Yosys();

  /// Runs synth.ys. It agrees if there is no latch and each module has the RAMs that the simulator lists.
  Finding synthesise(const Netlist& netlist, const Export& design, const Target& target) const;

 private:
  std::string program_;
};

}  // namespace tapline::rtl
