#pragma once

#include <cstdint>
#include <string>

namespace tapline::emulator {

/// A board's FPGA: an export's bitstream, turned back into Verilog and compiled by Verilator.
class Chip {
 public:
  struct Inputs {
    bool rx = true;
    bool mic_sd = false;
  };

  struct Outputs {
    bool tx = true;
    bool mic_sck = false;
    bool mic_ws = false;
    std::uint16_t leds = 0;
  };

  /// Takes the build from the user's cache if it is there. A process may have only one chip.
  Chip(const std::string& folder, const std::string& package);

  /// One cycle of the clock.
  Outputs tick(Inputs pins) const { return tick_(pins); }

 private:
  Outputs (*tick_)(Inputs);
};

}  // namespace tapline::emulator
