#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "modules/core/kind.hpp"
#include "modules/frames/frame_store.hpp"

namespace tapline {

/// The outputs of a layer of neurons, on the scale of pixels: one for each pixel, then one for the end flag.
/// This is what `Answer::field` holds.
using Levels = std::vector<double>;

constexpr double full_level = 255;
constexpr double half_level = full_level / 2;
constexpr unsigned all_shades = 256;

/// For `Kind::provides`.
inline Extra provides_field(const Parameters& /*parameters*/) { return Extra::field; }

/// What the output neurons should give for a frame. For `no_frame`, the end marker, only the flag is set.
class TargetLevels {
 public:
  TargetLevels(const FrameStore& frames, FrameId frame)
      : pixels_(frame == no_frame ? Pixels{} : frames[frame]), flag_(frames.pixels()) {}

  std::size_t size() const { return flag_ + 1; }
  int operator[](std::size_t neuron) const {
    if (neuron < pixels_.size()) return pixels_[neuron];
    return pixels_.empty() && neuron == flag_ ? 255 : 0;
  }
  void copy_to(Levels& levels) const;

 private:
  Pixels pixels_;
  std::size_t flag_;
};

/// The frame at the nearest of `shades` even shades, halves down, or `no_frame` if the flag is above a half.
FrameId round_levels(FrameStore& frames, std::span<const double> levels, unsigned shades);

}  // namespace tapline
