#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "modules/core/frame.hpp"
#include "modules/core/units.hpp"

namespace tapline {

/// The numbers that a dictionary has given to its frames, from 0 in the order of arrival.
///
/// In hardware, a channel of codes carries those numbers. On the host it carries the frames' handles instead,
/// so that outputs can still name them. All frames that are not in the dictionary share the code `foreign()`.
class Codebook {
 public:
  void reserve(std::uint64_t frames) { reserved_ = frames; }

  void add(FrameId frame) {
    if (codes_.size() <= index_of(frame)) codes_.resize(index_of(frame) + 1, none);
    codes_[index_of(frame)] = size_++;
  }

  bool contains(FrameId frame) const {
    return index_of(frame) < codes_.size() && codes_[index_of(frame)] != none;
  }
  std::uint64_t code_of(FrameId frame) const { return contains(frame) ? codes_[index_of(frame)] : foreign(); }

  /// These three are final only after the run, unless the dictionary has a `capacity`.
  std::uint64_t capacity() const { return std::max<std::uint64_t>(reserved_, size_); }
  std::uint64_t foreign() const { return capacity(); }
  Bits bits() const { return address_bits(capacity() + 1); }

 private:
  static constexpr std::uint32_t none = 0xffffffffU;

  std::vector<std::uint32_t> codes_;  ///< By handle.
  std::uint32_t size_ = 0;
  std::uint64_t reserved_ = 0;
};

}  // namespace tapline
