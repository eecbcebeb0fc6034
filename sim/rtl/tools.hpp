#pragma once

#include <string>

#include "sim/rtl/export.hpp"

namespace tapline::rtl {

/// What an outside tool made of an export.
struct Finding {
  bool agrees = false;  ///< With the simulator.
  std::string report;
};

/// Each constructor throws if a program is missing, and names its package.
class Verilator {
 public:
  Verilator();
  /// Builds the test bench and runs it.
  Finding verify(const Export& design) const;

 private:
  std::string program_;
};

class Yosys {
 public:
  Yosys();
  /// Synthesises for iCE40. It agrees if there is no latch and each module stores the simulator's bits.
  Finding synthesise(const Export& design, const Netlist& netlist) const;

 private:
  std::string program_;
};

}  // namespace tapline::rtl
