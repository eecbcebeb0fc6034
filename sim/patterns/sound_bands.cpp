#include "sim/patterns/sound_bands.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace tapline {
namespace {

constexpr double window_seconds = 0.032;

/// The nearest size for which the FFT is quick. Its bins then lie at the same frequencies at every sample
/// rate, which matters in the lowest bands, as they hold only a few.
std::size_t fft_size_near(std::size_t window) {
  const auto is_quick = [](std::size_t size) {
    if (size % 4 != 0) return false;
    if (size % 11 == 0) size /= 11;  // For 44.1 kHz, its halves and its multiples.
    for (const std::size_t factor : {2, 3, 5}) {
      while (size % factor == 0) size /= factor;
    }
    return size == 1;
  };
  for (std::size_t distance = 0;; ++distance) {
    if (is_quick(window + distance)) return window + distance;
    if (is_quick(window - distance)) return window - distance;
  }
}

/// Each pass sorts the bins by one more digit, from the lowest.
std::size_t point_of_bin(const sound::SpectrumPlan& plan, std::size_t bin) {
  std::size_t point = 0;
  for (const std::size_t radix : plan.radices) {
    point = point * radix + bin % radix;
    bin /= radix;
  }
  return point;
}

}  // namespace

sound::SpectrumPlan mel_plan(double rate, const MelOptions& options) {
  sound::SpectrumPlan plan{.bands = options.bands};
  const auto wanted = static_cast<std::size_t>(std::lround(rate * window_seconds));
  std::size_t size = options.version == 1 ? std::bit_ceil(wanted) : fft_size_near(wanted);
  plan.window.resize(std::min(wanted, size));
  for (std::size_t at = 0; at < plan.window.size(); ++at) {
    const double phase = (static_cast<double>(at) + 0.5) / static_cast<double>(plan.window.size());
    plan.window[at] = std::norm(std::sin(std::numbers::pi * phase));
  }
  // Mels are proportional to log(1 + hertz / 700).
  const double band_width = std::log1p(options.top_frequency / 700) / static_cast<double>(plan.bands + 1);
  while (rate / static_cast<double>(size) > 700 * std::expm1(band_width)) size *= 2;  // No band is empty.

  for (std::size_t at = 0; at < size; ++at)
    plan.turns.push_back(
        std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(at) / static_cast<double>(size)));
  for (std::size_t points = size / 2; const std::size_t radix : {4, 2, 3, 5, 11}) {
    for (; points % radix == 0; points /= radix) plan.radices.push_back(radix);
  }
  for (std::size_t bin = 0; bin <= size / 2; ++bin) {
    // Band b rises from position b to b + 1, and falls to b + 2.
    const double position =
        std::log1p(rate * static_cast<double>(bin) / static_cast<double>(size) / 700) / band_width;
    const auto rising = static_cast<std::size_t>(position);
    if (rising > plan.bands) break;
    plan.bins.push_back({point_of_bin(plan, bin), point_of_bin(plan, size / 2 - bin), rising,
                         position - static_cast<double>(rising)});
  }
  return plan;
}

}  // namespace tapline
