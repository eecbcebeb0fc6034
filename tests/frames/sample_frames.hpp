#pragma once

#include <hwy/targets.h>

#include <cstdint>
#include <vector>

#include "modules/core/random.hpp"
#include "tests/support/literal_score.hpp"

namespace tapline::frame_tests {

using Bytes = std::vector<std::uint8_t>;

constexpr std::uint32_t unit_score = 1U << 24U;

constexpr std::initializer_list<Metric> all_metrics{Metric::pearson, Metric::cosine, Metric::euclidean,
                                                    Metric::manhattan};
/// Those that are worked out from the sum of x times y.
constexpr std::initializer_list<Metric> product_metrics{Metric::pearson, Metric::cosine, Metric::euclidean};

/// Pixels from `low` to `high`.
inline Bytes grey_frame(Random& random, std::size_t pixels, unsigned low = 0, unsigned high = 255) {
  Bytes frame(pixels);
  for (std::uint8_t& pixel : frame) pixel = static_cast<std::uint8_t>(low + random.below(high - low + 1));
  return frame;
}

inline Bytes binary_frame(Random& random, std::size_t pixels, unsigned one_in = 2) {
  Bytes frame(pixels);
  for (std::uint8_t& pixel : frame) pixel = random.below(one_in) == 0 ? 255 : 0;
  return frame;
}

/// Bands of one shade each, with a little grain: a few directions explain such frames.
inline Bytes banded_frame(Random& random, std::size_t pixels, std::size_t bands = 4) {
  const Bytes shades = grey_frame(random, bands, 0, 240);
  Bytes frame = grey_frame(random, pixels, 0, 15);
  for (std::size_t at = 0; at < pixels; ++at) frame[at] += shades[at * bands / pixels];
  return frame;
}

inline Bytes inverted(Random& random, Pixels original, std::size_t times) {
  Bytes frame(original.begin(), original.end());
  while (times-- > 0) frame[random.below(frame.size())] ^= 255U;
  return frame;
}

/// Runs `check` with each instruction set that both the CPU and the kernels have.
template <typename Check>
void on_every_target(Check check) {
  hwy::SetSupportedTargetsForTest(0);
  for (std::int64_t rest = hwy::SupportedTargets() & (HWY_TARGETS | HWY_AVX3_DL); rest != 0;
       rest &= rest - 1) {
    const std::int64_t target = rest & -rest;
    hwy::SetSupportedTargetsForTest(target);
    check(hwy::TargetName(target));
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace tapline::frame_tests
