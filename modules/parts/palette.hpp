#pragma once

#include <cstdint>

#include "modules/core/state.hpp"
#include "modules/parts/levels.hpp"

namespace tapline {

/// The shades of the frames that a module has learned.
class Palette {
 public:
  void see(const FrameStore& frames, FrameId frame);

  bool grey() const { return grey_; }
  /// From the darkest pixel to the brightest.
  double range() const { return brightest_ > darkest_ ? brightest_ - darkest_ : 0; }
  /// The shades to which an inexact answer is rounded. Black-and-white data gets a third, for undecided
  /// pixels.
  unsigned answer_shades() const { return grey_ ? all_shades : 3; }

  void save(State& state) const;
  void load(const State& state);

 private:
  bool grey_ = false;
  std::uint8_t darkest_ = 255;
  std::uint8_t brightest_ = 0;
};

}  // namespace tapline
