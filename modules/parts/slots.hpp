#pragma once

#include <bit>
#include <cstdint>

#include "modules/core/hardware.hpp"

// The circuits that address RAMs which hold `lanes` slots in each row.
namespace tapline {

/// The parts of tapline_slots.v, but for the register of their number, which only some modules read.
Hardware slot_counter(std::uint64_t slots, std::uint64_t lanes);

/// The parts of tapline_locate.v, which finds the row and lane of any slot.
Hardware slot_locator(std::uint64_t slots, std::uint64_t lanes);
constexpr Cycles locating_cycles(std::uint64_t lanes) { return Cycles{std::has_single_bit(lanes) ? 0U : 2U}; }

}  // namespace tapline
