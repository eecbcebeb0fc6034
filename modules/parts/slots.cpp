#include "modules/parts/slots.hpp"

#include <algorithm>
#include <cmath>

namespace tapline {

Hardware slot_counter(std::uint64_t slots, std::uint64_t lanes) {
  return {.registers = {{"slots", 2 * address_bits(ceil_div(slots, lanes)) + Bits{lanes + 1}}}};
}

Hardware slot_locator(std::uint64_t slots, std::uint64_t lanes) {
  if (std::has_single_bit(lanes)) return {};
  const Bits row = address_bits(ceil_div(slots, lanes));
  const Bits lane = address_bits(lanes);
  // About half the bits of a reciprocal are set, and each but the first is an adder.
  const Bits odd_part = row + address_bits(lanes >> std::countr_zero(lanes));
  const std::uint64_t adders = std::max<std::uint64_t>(odd_part.count / 2, 1);
  return {.registers = {{"located", 2 * (row + lane + Bits{1})}},
          .lanes = {{"reciprocal", Operation::add, adders, odd_part}},
          .paths = {{"reciprocal", 1 + 1.5 * std::log2(static_cast<double>(adders)),
                     2 * static_cast<double>(odd_part.count)}}};
}

}  // namespace tapline
