#pragma once

#include <string>

namespace tapline::rtl {

/// Of a netlist of standard cells, without its RAMs or wires.
struct Timing {
  double period_ns = 0;
  double leakage_pw = 0;
  double clock_pj = 0;  ///< For each cycle.
  // For each cycle, if every wire switched in it.
  double flip_flop_switching_pj = 0;
  double gate_switching_pj = 0;

  double power_mw(double mhz, double activity) const {
    return leakage_pw * 1e-9 +
           mhz * 1e-3 * (clock_pj + activity * (flip_flop_switching_pj + gate_switching_pj));
  }
};

class OpenSta {
 public:
  /// Throws if the program is missing, and names its package.
  OpenSta();

  /// Of what Yosys has synthesised in the folder. It leaves its script there as timing.tcl.
  Timing analyse(const std::string& folder) const;
  std::string version() const;

 private:
  std::string program_;
};

}  // namespace tapline::rtl
