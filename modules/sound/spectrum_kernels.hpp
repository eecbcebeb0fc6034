#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <vector>

namespace tapline::sound {

/// A Fourier transform of real samples, whose powers are added up in triangular bands. It takes pairs of
/// samples as complex *points*, and works in place.
struct SpectrumPlan {
  struct Bin {
    std::size_t point = 0;         ///< Where the transform leaves it.
    std::size_t mirror_point = 0;  ///< The same for the negative frequency.
    std::size_t rising_band = 0;   ///< It gets `share` of the power, and the band below gets the rest.
    double share = 0;
  };

  std::vector<double> window;
  std::vector<std::complex<double>> turns;  ///< For each sample of the transform, e^(-2 pi i n / size).
  std::vector<std::size_t> radices;         ///< Of the passes. Their product is the number of points.
  std::vector<Bin> bins;
  std::size_t bands = 0;
};

/// The power in each band, for the windows that begin at `starts`. Samples past the end count as 0. Several
/// windows are transformed side by side, and the result is the same on every CPU.
std::vector<double> band_powers(const SpectrumPlan& plan, std::span<const float> samples,
                                std::span<const std::size_t> starts);

}  // namespace tapline::sound
