#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "modules/core/frame.hpp"

/// Sound as a stream. A step brings one *hop* of signed 16-bit samples.
namespace tapline::sound {

constexpr int sample_rate = 16'000;
constexpr int hops_per_second = 50;
constexpr std::size_t hop_samples = sample_rate / hops_per_second;
constexpr Shape hop_shape{hop_samples, 1, 16};

/// Of a filter bank, and of the host's spectrogram of a stream.
constexpr std::size_t default_bands = 16;
constexpr std::size_t default_top_frequency = 6500;

using Hop = std::array<std::int16_t, hop_samples>;

static_assert(std::endian::native == std::endian::little, "a frame has each sample's low byte first");

inline Pixels frame_of(const Hop& hop) {
  return {reinterpret_cast<const std::uint8_t*>(hop.data()), sizeof hop};
}

/// The frame must have `hop_shape`.
inline Hop hop_in(Pixels frame) {
  Hop hop;
  std::memcpy(hop.data(), frame.data(), sizeof hop);
  return hop;
}

}  // namespace tapline::sound
