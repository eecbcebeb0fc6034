#pragma once

#include <functional>
#include <utility>

#include "modules/core/frame.hpp"

namespace tapline {

/// A sequence whose frames may be made only when they are asked for, so that a long noisy cue takes no room.
class FrameSource {
 public:
  FrameSource() = default;
  /// A view of a sequence, which must outlive it.
  FrameSource(const Sequence& frames) : size_(frames.size()), existing_(frames) {}
  /// `make` must give the same pixels whenever it is asked for the same position.
  FrameSource(std::size_t size, std::function<FrameId(std::size_t)> make)
      : size_(size), make_(std::move(make)) {}

  std::size_t size() const { return size_; }
  /// The frame may be temporary, and so be freed when the next step ends.
  FrameId operator[](std::size_t position) const { return make_ ? make_(position) : existing_[position]; }
  /// Makes every frame.
  operator Sequence() const {
    Sequence frames(size_);
    for (std::size_t position = 0; position < size_; ++position) frames[position] = (*this)[position];
    return frames;
  }

  void list_frames(HeldFrames& held) const { held.add(existing_); }

 private:
  std::size_t size_ = 0;
  std::span<const FrameId> existing_;
  std::function<FrameId(std::size_t)> make_;
};

}  // namespace tapline
