#include "sim/run/noise.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/patterns/scale.hpp"

namespace tapline {

FrameId NoiseMaker::add_noise(FrameId frame, const Noise& noise, Random random) {
  if (frame == no_frame || noise.is_none()) return frame;
  Pixels clean = frames_[frame];
  pixels_.assign(clean.begin(), clean.end());
  if (noise.shift > 0) shift(clean, noise.shift, random);
  if (noise.occlusion > 0) occlude(noise.occlusion, random);
  if (noise.gain != 1 || noise.gaussian > 0) amplify(noise.gain, noise.gaussian, random);
  if (noise.move > 0) move(noise.move, random);
  if (noise != Noise{noise.invert}) clean = uninverted_ = pixels_;
  // The margin makes a product such as 0.35 * 10 round up, even if in binary it falls just short of the half.
  const double pixels = noise.invert * static_cast<double>(clean.size()) + 1e-9;
  // Rounding less than one pixel would remove the noise or multiply it, so it becomes the chance of one
  // pixel.
  const bool spared = pixels < 1 && (noise.invert == 0 || random.unit() >= pixels);
  if (!spared) invert(clean, static_cast<std::uint64_t>(std::max(std::llround(pixels), 1LL)), random);
  return frames_.intern_temporary(pixels_);
}

void NoiseMaker::shift(Pixels clean, std::uint64_t most, Random& random) {
  const std::size_t across = random.below(2 * most + 1);
  const std::size_t down = random.below(2 * most + 1);
  // The edge is repeated, as it is the best guess at what comes into view.
  const auto source = [=](std::size_t at, std::size_t size) {
    return std::clamp(at, most, most + size - 1) - most;
  };
  for (std::size_t y = 0; y < height_; ++y) {
    for (std::size_t x = 0; x < width_; ++x)
      pixels_[y * width_ + x] = clean[source(y + down, height_) * width_ + source(x + across, width_)];
  }
}

void NoiseMaker::occlude(double share, Random& random) {
  const double area = share * static_cast<double>(pixels_.size());
  if (area < 1 && random.unit() >= area) return;
  const auto side = [](double length, std::size_t most) {
    return std::clamp<std::size_t>(std::llround(length), 1, most);
  };
  const std::size_t rows = side(std::sqrt(share) * static_cast<double>(height_), height_);
  const std::size_t columns = side(area / static_cast<double>(rows), width_);
  const std::size_t left = random.below(width_ - columns + 1);
  const std::size_t top = random.below(height_ - rows + 1);
  for (std::size_t y = top; y < top + rows; ++y) std::fill_n(&pixels_[y * width_ + left], columns, 0);
}

void NoiseMaker::amplify(double gain, double deviation, Random& random) {
  // The sum of twelve uniform draws: close to normal, and the same on every CPU, which a logarithm may not
  // be.
  const auto normal = [&] {
    std::uint64_t sum = 0;
    for (int draw = 0; draw < 3; ++draw) {
      for (std::uint64_t bits = random.next(); bits != 0; bits >>= 16U) sum += bits & 0xffffU;
    }
    return (static_cast<double>(sum) - 6 * 65535) / 65536;
  };
  for (std::uint8_t& pixel : pixels_)
    pixel = Scale{}.pixel(pixel * gain + (deviation > 0 ? deviation * normal() : 0));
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
