#include "modules/parts/palette.hpp"

#include <algorithm>

namespace tapline {

void Palette::see(const FrameStore& frames, FrameId frame) {
  if (frame == no_frame || (grey_ && range() == full_level)) return;
  for (const std::uint8_t pixel : frames[frame]) {
    grey_ = grey_ || (pixel != 0 && pixel != 255);
    darkest_ = std::min(darkest_, pixel);
    brightest_ = std::max(brightest_, pixel);
  }
}

void Palette::save(State& state) const {
  state.arrays["palette"] = Wholes{grey_ ? 1U : 0U, darkest_, brightest_};
}

void Palette::load(const State& state) {
  const auto& saved = state.get<Wholes>("palette");
  State::require(saved.size() == 3 && saved[0] <= 1 && saved[1] <= 255 && saved[2] <= 255);
  grey_ = saved[0] == 1;
  darkest_ = static_cast<std::uint8_t>(saved[1]);
  brightest_ = static_cast<std::uint8_t>(saved[2]);
}

}  // namespace tapline
