#include "modules/sound/adaptation.hpp"

namespace tapline::sound {

// The rates were chosen by cross-validation on wake words in noise.
std::span<const std::uint8_t> Adaptation::add(std::span<const std::uint32_t> amplitudes) {
  // About what rounding to 16 bits leaves in a band, so that digital silence is steady noise too.
  constexpr std::uint32_t least_amplitude = 32;
  for (std::size_t at = 0; at < bands_.size(); ++at) {
    const auto amplitude = static_cast<std::int32_t>(amplitudes[at] + least_amplitude);
    auto& [level, floor] = bands_[at];
    if (is_new_) level = floor = amplitude;
    level = (level + amplitude) >> 1;
    pixels_[at] = static_cast<std::uint8_t>(256 * static_cast<std::uint32_t>(level) / (level + 2 * floor));
    floor += (level - floor) >> 3;
  }
  is_new_ = false;
  return pixels_;
}

}  // namespace tapline::sound
