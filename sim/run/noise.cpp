#include "sim/run/noise.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tapline {

FrameId NoiseMaker::spoil(FrameId frame, const Noise& noise, Random random) {
  if (frame == no_frame || noise.is_none()) return frame;
  Pixels clean = frames_[frame];
  pixels_.assign(clean.begin(), clean.end());
  if (noise.move > 0) {
    move(noise.move, random);
    clean = moved_ = pixels_;
  }
  // The margin makes a product that is a half in decimals round up, whichever side its binary value falls.
  const double pixels = noise.invert * static_cast<double>(clean.size()) + 1e-9;
  // Less than a pixel cannot be rounded without making the noise vanish or multiply, so it is a chance.
  const bool spared = pixels < 1 && (noise.invert == 0 || random.unit() >= pixels);
  if (!spared) invert(clean, static_cast<std::uint64_t>(std::max(std::llround(pixels), 1LL)), random);
  return frames_.intern(pixels_);
}

void NoiseMaker::move(std::uint64_t count, Random& random) {
  std::vector<std::uint8_t*> active;
  std::vector<std::uint8_t*> inactive;
  for (std::uint8_t& pixel : pixels_) (pixel >= 128 ? active : inactive).push_back(&pixel);
  const auto draw = [&](std::vector<std::uint8_t*>& from) {
    std::uint8_t* drawn = std::exchange(from[random.below(from.size())], from.back());
    from.pop_back();
    return drawn;
  };
  for (; count > 0 && !active.empty() && !inactive.empty(); --count) {
    std::uint8_t* source = draw(active);
    std::swap(*source, *draw(inactive));
  }
}

void NoiseMaker::invert(Pixels clean, std::uint64_t count, Random& random) {
  // Floyd's sampling. No value equals its inverse, so a changed pixel is one that was drawn before.
  for (std::size_t limit = clean.size() - count; limit < clean.size(); ++limit) {
    const std::size_t drawn = random.below(limit + 1);
    const std::size_t chosen = pixels_[drawn] == clean[drawn] ? drawn : limit;
    pixels_[chosen] = static_cast<std::uint8_t>(255 - clean[chosen]);
  }
}

}  // namespace tapline
