#pragma once

#include <algorithm>
#include <cstdint>

#include "modules/core/behaviour.hpp"
#include "modules/core/limits.hpp"

namespace tapline {

/// A RAM port or a row of multipliers, through which a frame passes one word a cycle.
class FramePort {
 public:
  FramePort(std::uint64_t frame_pixels, std::uint64_t word_pixels, Bits pixel_bits)
      : pixels_(frame_pixels),
        pass_(ceil_div(frame_pixels, word_pixels)),
        bits_(pass_.count * std::min(word_pixels, frame_pixels) * pixel_bits),
        binary_(pixel_bits == Bits{1}) {}

  Cycles pass() const { return pass_; }
  /// What a frame takes in the RAM: whole words.
  Bits frame_bits() const { return bits_; }

  /// Adds the cost of reading `frames` frames and scoring each against another: the sums of xy, y and y
  /// squared. Products of single bits are AND gates, and y squared is then y.
  void count_scoring(Cost& cost, std::uint64_t frames) const {
    cost.read += frames * bits_;
    cost.adds += frames * pixels_ * (binary_ ? 2 : 3);
    cost.multiplies += binary_ ? 0 : frames * pixels_ * 2;
  }

 private:
  std::uint64_t pixels_;
  Cycles pass_;
  Bits bits_;
  bool binary_;
};

inline ParameterSpec lanes_parameter() {
  return free_on_load(
      whole_parameter("lanes", 16, 1, limits::frame_pixels, "pixels", "Pixels compared in one cycle."));
}

inline ParameterSpec bus_parameter() {
  return free_on_load(whole_parameter("bus", 16, 1, limits::frame_pixels, "pixels",
                                      "Width of the RAM port that moves frames."));
}

inline ParameterSpec engines_parameter() {
  return free_on_load(
      whole_parameter("engines", 1, 1, 1'000'000, "engines", "Stored frames that are searched at once."));
}

inline ParameterSpec pipeline_parameter() {
  return free_on_load(whole_parameter("pipeline", 8, 4, 28, "cycles",
                                      "Stages from a frame's last word to its ranked score."));
}

}  // namespace tapline
