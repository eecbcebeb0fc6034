#include "modules/parts/palette.hpp"

namespace tapline {

void Palette::see(const FrameStore& frames, FrameId frame) {
  if (frame == no_frame || (grey_ && range() == full_level)) return;
  // Bytes in local variables let the compiler use vectors.
  std::uint8_t darkest = darkest_;
  std::uint8_t brightest = brightest_;
  std::uint8_t greyness = 0;
  for (const std::uint8_t pixel : frames[frame]) {
    darkest = pixel < darkest ? pixel : darkest;
    brightest = pixel > brightest ? pixel : brightest;
    greyness |= static_cast<std::uint8_t>(pixel + 1U) & 0xfeU;  // 0 only for 0 and 255.
  }
  darkest_ = darkest;
  brightest_ = brightest;
  grey_ = grey_ || greyness != 0;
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
