#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/patterns/array.hpp"

namespace tapline {

/// Whole frames of numbers, one after another, in the data's own units.
struct Numbers {
  NumberType type;
  std::string_view bytes;

  bool are_bytes() const { return type.kind == 'u' && type.bytes == 1; }
  std::size_t size() const { return bytes.size() / type.bytes; }
  Numbers part(std::size_t first, std::size_t count) const {
    return {type, bytes.substr(first * type.bytes, count * type.bytes)};
  }
};

/// The numbers of one sequence that is learned.
struct LearnedNumbers {
  Numbers numbers;
  std::string label{};  ///< Empty if it has none.
};

/// The scales for all that is learned. With `may_be_pixels`, numbers that look like pixels are taken as such.
Scales fit_scales(std::span<const LearnedNumbers> lessons, std::size_t pixels, bool are_pictures,
                  bool may_be_pixels);
/// What clipping hides of one frame, as novelty.
float clipped_novelty(const Scales& scales, Numbers frame);

/// The values that lay beyond a scale.
struct Clipping {
  std::uint64_t count = 0;
  std::string first{};  ///< A sentence about it.
};

/// Turns frames of numbers into pixels.
class FrameScaler {
 public:
  /// The arguments must outlive it. `origin` names the numbers in messages.
  FrameScaler(const Scales& scales, std::string_view origin, Clipping& clipping)
      : scales_(scales), origin_(origin), clipping_(clipping) {}

  /// `position` is the frame's, for messages. The pixels are valid until the next call.
  Pixels pixels_of(Numbers frame, std::size_t position);

 private:
  const Scales& scales_;
  std::string_view origin_;
  Clipping& clipping_;
  std::vector<double> values_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace tapline
