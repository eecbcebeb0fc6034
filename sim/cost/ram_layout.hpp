#pragma once

#include "modules/core/hardware.hpp"
#include "sim/cost/targets/target.hpp"

namespace tapline {

/// What an FPGA builds one copy of a RAM from. With no blocks and no LUTs, it takes a flip-flop for each bit.
struct RamLayout {
  std::uint64_t blocks = 0;
  std::uint64_t luts = 0;
  std::uint64_t banks = 1;  ///< Ranges of addresses, among whose words logic has to choose.

  bool in_flip_flops() const { return blocks + luts == 0; }
};

/// The choice that Yosys makes.
RamLayout layout_of(const Ram& ram, Family family);

}  // namespace tapline
