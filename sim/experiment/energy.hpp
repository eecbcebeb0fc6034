#pragma once

#include <map>

#include "modules/core/units.hpp"
#include "topologies/config/inputs.hpp"

namespace tapline {

/// Picojoules for each operation. The defaults are Horowitz's for 45 nm (ISSCC 2014), as others quote them.
struct EnergyTable {
  double add = 0.1;       ///< Into a 32-bit accumulator.
  double multiply = 0.2;  ///< Of 8 bits by 8.
  /// Per 64 bits read or written, by the RAM's size in bytes. A RAM above all sizes takes the last.
  std::map<std::uint64_t, double> sram{{8U << 10U, 10}, {32U << 10U, 20}, {1U << 20U, 100}};

  /// The energy to read or write 64 bits of a RAM of this size.
  double access(Bits size) const;
};

/// `source` is a config's `energy`: a table, or the path of one. What it leaves out keeps its default.
EnergyTable read_energy(const Node& source, Inputs& inputs);

}  // namespace tapline
