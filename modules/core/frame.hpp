#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tapline {

/// A frame's pixels, row by row: 0 is background and 255 is ink. A 16-bit sample takes two, low byte first.
using Pixels = std::span<const std::uint8_t>;

struct Shape {
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t sample_bits = 8;  ///< Or 16.

  std::size_t pixels() const { return width * height; }
  /// The size of a frame in its store.
  std::size_t bytes() const { return pixels() * sample_bits / 8; }
  bool operator==(const Shape&) const = default;
};

/// A handle into a FrameStore. Within one store, frames are equal exactly when their handles are. Handles are
/// reused, so no result may depend on their order.
enum class FrameId : std::uint32_t {};

constexpr FrameId no_frame{0xffffffffU};

constexpr std::size_t index_of(FrameId frame) { return static_cast<std::size_t>(frame); }

/// `no_frame` stands for a gap, or for no answer.
using Sequence = std::vector<FrameId>;

/// The frames that must not be freed. A handle that is added counts in every store, so that no caller can
/// name the wrong one. At worst, that keeps a few frames too many.
class HeldFrames {
 public:
  /// `handles` is the size of the largest store.
  explicit HeldFrames(std::size_t handles) : is_held_(handles) {}

  /// `no_frame` is allowed, and does nothing.
  void add(FrameId frame) {
    ++additions_;
    if (index_of(frame) < is_held_.size()) is_held_[index_of(frame)] = true;
  }
  void add(std::span<const FrameId> frames) {
    for (const FrameId frame : frames) add(frame);
  }
  void add_everything() { everything_ = true; }

  bool has_everything() const { return everything_; }
  bool contains(FrameId frame) const { return everything_ || is_held_[index_of(frame)]; }
  /// With repeats: a measure of the time that listing took.
  std::size_t additions() const { return additions_; }

 private:
  std::vector<bool> is_held_;
  std::size_t additions_ = 0;
  bool everything_ = false;
};

/// Anything that may keep frames from one step to the next: a module, its behaviour, or an observer.
class FrameHolder {
 public:
  virtual ~FrameHolder() = default;

  /// Adds every frame whose handle or pixels it will use again. Noisy frames and others that were made during
  /// the run are freed unless a holder lists them. The default is safe: it stops all freeing.
  virtual void list_frames(HeldFrames& held) const { held.add_everything(); }
};

}  // namespace tapline
