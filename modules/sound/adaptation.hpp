#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tapline::sound {

/// Every amplitude is below this.
constexpr std::uint32_t amplitude_limit = (1U << 24U) - 32;

/// Compares each band's amplitude with its own recent mean, its *floor*. The result depends neither on
/// loudness nor on the microphone's colour: 85 for anything steady, up to 255 for an onset, and down to 0
/// after an end.
class Adaptation {
 public:
  explicit Adaptation(std::size_t bands) : bands_(bands), pixels_(bands) {}

  /// The next hop begins a new stream.
  void clear() { is_new_ = true; }
  /// Takes the amplitudes of one hop. The result is valid until the next call.
  std::span<const std::uint8_t> add(std::span<const std::uint32_t> amplitudes);

 private:
  struct Band {
    std::int32_t level = 0;
    std::int32_t floor = 0;
  };

  std::vector<Band> bands_;
  std::vector<std::uint8_t> pixels_;
  bool is_new_ = true;
};

}  // namespace tapline::sound
