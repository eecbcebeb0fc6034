#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "modules/core/random.hpp"

namespace tapline::testing {

/// Full scale is 32,768.
using Samples = std::vector<double>;

inline Samples operator+(Samples first, const Samples& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Samples tone(double hertz, double amplitude, int milliseconds = 500, int rate = 8000) {
  Samples samples(static_cast<std::size_t>(rate) * milliseconds / 1000);
  for (std::size_t at = 0; at < samples.size(); ++at)
    samples[at] = amplitude * std::cos(2 * std::numbers::pi * hertz * static_cast<double>(at) / rate);
  return samples;
}

/// The same with white noise, which is uniform within this amplitude.
inline Samples with_noise(Samples samples, double amplitude, std::uint64_t seed = 1) {
  Random random{seed};
  for (double& sample : samples) sample += amplitude * (2 * random.unit() - 1);
  return samples;
}

/// A WAV file of 16 bits, with a channel for each of `gains`.
inline std::string wav_of(const Samples& wave, int rate = 8000, const std::vector<double>& gains = {1}) {
  const auto append = [](std::string& bytes, std::int64_t number, int width) {
    for (int byte = 0; byte < width; ++byte) bytes += static_cast<char>(number >> (8 * byte));
  };
  std::string samples;
  for (const double sample : wave) {
    for (const double gain : gains) append(samples, std::lround(gain * sample), 2);
  }
  const auto channels = static_cast<int>(gains.size());
  std::string bytes = "RIFF";
  append(bytes, 36 + std::ssize(samples), 4);
  bytes += "WAVEfmt ";
  for (const auto& [number, width] : {std::pair{16, 4},
                                      {1, 2},
                                      {channels, 2},
                                      {rate, 4},
                                      {rate * channels * 2, 4},
                                      {channels * 2, 2},
                                      {16, 2}})
    append(bytes, number, width);
  bytes += "data";
  append(bytes, std::ssize(samples), 4);
  return bytes + samples;
}

}  // namespace tapline::testing
