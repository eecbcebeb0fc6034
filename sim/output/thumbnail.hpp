#pragma once

#include <vector>

#include "modules/core/frame.hpp"

namespace tapline {

/// A frame, made fit to look at.
struct Thumbnail {
  Shape shape;
  std::vector<std::uint8_t> pixels;
};

/// A long row of pixels is folded into a square, and a frame with a longer side is shrunk by averaging.
/// With no pixels, the thumbnail is blank.
Thumbnail thumbnail_of(Pixels pixels, Shape shape, std::size_t longest_side);

}  // namespace tapline
