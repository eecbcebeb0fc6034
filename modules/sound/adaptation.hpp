#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tapline::sound {

/// A *level* is the logarithm of a band's amplitude, with this many units for each doubling.
constexpr int levels_per_octave = 32;

/// Turns the levels of each hop into bands that depend neither on loudness nor on steady noise.
class Adaptation {
 public:
  explicit Adaptation(std::size_t bands) : floors_(bands) {}

  /// The next hop begins a new stream.
  void clear() { is_new_ = true; }
  void apply(std::span<const std::int32_t> levels, std::span<std::uint8_t> bands);

 private:
  std::vector<std::int32_t> floors_;
  bool is_new_ = true;
};

}  // namespace tapline::sound
