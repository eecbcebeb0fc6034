#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "sim/patterns/encoding.hpp"

namespace tapline {

/// 32 ms.
inline std::size_t mel_window_samples(int rate) {
  return static_cast<std::size_t>(std::lround(rate * 0.032));
}

/// Appends the power in each band. Samples that are missing from the window count as 0.
void add_mel_powers(std::span<const float> window, int rate, const MelOptions& options,
                    std::vector<double>& powers);

}  // namespace tapline
