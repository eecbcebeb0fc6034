#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tapline {

/// A frame's pixels, row by row: 0 is background and 255 is ink.
using Pixels = std::span<const std::uint8_t>;

struct Shape {
  std::size_t width = 0;
  std::size_t height = 0;

  std::size_t pixels() const { return width * height; }
  bool operator==(const Shape&) const = default;
};

/// A handle into a FrameStore. Within one store, frames are equal exactly when their handles are.
enum class FrameId : std::uint32_t {};

constexpr FrameId no_frame{0xffffffffU};

constexpr std::size_t index_of(FrameId frame) { return static_cast<std::size_t>(frame); }

/// `no_frame` stands for a gap, or for no answer.
using Sequence = std::vector<FrameId>;

}  // namespace tapline
