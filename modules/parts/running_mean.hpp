#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "modules/core/state.hpp"
#include "modules/core/units.hpp"
#include "modules/frames/frame_store.hpp"
#include "modules/parts/frame_port.hpp"

namespace tapline {

/// Rounds frames to the shades that weights of some width can hold. The shades span 0 to 255 evenly.
class Precision {
 public:
  Precision(FrameStore& frames, Bits bits);

  FrameId round(FrameId frame) const {
    return lossless_ || frame == no_frame ? frame : round((*frames_)[frame]);
  }
  FrameId round(Pixels frame) const;
  FrameStore& frames() const { return *frames_; }

 private:
  FrameStore* frames_;
  bool lossless_;
  std::array<std::uint8_t, 256> shade_{};
};

/// The exact mean of the frames that were merged into one weight vector.
class RunningMean {
 public:
  explicit RunningMean(FrameId first) : frame_(first) {}

  /// An independent copy.
  RunningMean copy() const;

  /// The mean, rounded (halves up) to a pixel and then to the weights' precision.
  FrameId frame() const { return frame_; }
  std::uint32_t count() const { return count_; }
  void merge(FrameId frame, const Precision& precision);

  /// The bits that hardware keeps beside the rounded mean: a sum for each weight, and the count.
  static Bits sum_bits(std::uint64_t weights, Bits each, std::uint64_t largest_count) {
    const Bits count = address_bits(largest_count + 1);
    return weights * (each + count) + count;
  }

  /// The RAM of those sums for `rows` frames at this port, and the arithmetic of `merges` merges.
  static Hardware hardware(std::string name, const FramePort& port, std::uint64_t rows,
                           std::uint64_t largest_count, std::uint64_t merges);

  /// Stores the means in `state`, as arrays whose names start with `prefix`.
  static void save(State& state, const std::string& prefix, std::size_t pixels,
                   const std::vector<const RunningMean*>& means);
  static std::vector<RunningMean> load(const State& state, const std::string& prefix, std::size_t pixels);

 private:
  using Sums = std::vector<std::uint32_t>;

  FrameId frame_;
  std::uint32_t count_ = 1;
  std::unique_ptr<Sums> sums_;  ///< Null while all merged frames are equal.
};

}  // namespace tapline
