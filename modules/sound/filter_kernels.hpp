#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "modules/sound/hops.hpp"

namespace tapline::sound {

/// A filter's state has 24 bits: 3 of headroom, a sample's 16, and these below.
constexpr int state_fraction_bits = 5;
constexpr int coefficient_fraction_bits = 8;

/// State-variable filters, side by side. One whose coefficients are 0 stays silent.
struct Resonators {
  static constexpr std::size_t count = 16;
  using Values = std::array<std::int32_t, count>;

  Values damping{};  ///< It sets the bandwidth.
  Values tuning{};   ///< It sets the frequency.
  Values band_pass{};
  Values low_pass{};
};

/// Runs the filters over a hop, and gives for each the sum of its `band_pass`'s magnitudes.
Resonators::Values filter_hop(Resonators& filters, const Hop& hop);

}  // namespace tapline::sound
