#pragma once

#include <bit>
#include <compare>
#include <cstdint>

namespace tapline {

/// A count of one unit. Counts of different units do not mix.
template <typename Unit>
struct Quantity {
  std::uint64_t count = 0;

  constexpr Quantity() = default;
  constexpr explicit Quantity(std::uint64_t value) : count(value) {}

  constexpr auto operator<=>(const Quantity&) const = default;
  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity{a.count + b.count}; }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity{a.count - b.count}; }
  friend constexpr Quantity operator*(std::uint64_t times, Quantity a) { return Quantity{times * a.count}; }
};

using Steps = Quantity<struct StepUnit>;    ///< Frames of a sequence.
using Cycles = Quantity<struct CycleUnit>;  ///< Clock periods, or the number of a rising edge.
using Bits = Quantity<struct BitUnit>;
using Picoseconds = Quantity<struct PicosecondUnit>;

constexpr std::uint64_t ceil_div(std::uint64_t total, std::uint64_t part) {
  return (total + part - 1) / part;
}

/// The bits needed to address `count` things; at least one.
constexpr Bits address_bits(std::uint64_t count) {
  return Bits{count <= 2 ? 1 : static_cast<std::uint64_t>(std::bit_width(count - 1))};
}

/// The bits needed to count from 0 to `items`, or to point at one of them or at none.
constexpr Bits link_bits(std::uint64_t items) { return address_bits(items + 1); }

}  // namespace tapline
