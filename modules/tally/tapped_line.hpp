#pragma once

#include <optional>
#include <vector>

#include "modules/core/behaviour.hpp"
#include "modules/core/signals.hpp"
#include "modules/frames/frame_store.hpp"

namespace tapline::tally {

/// Gives a window of the recent frames in the step that brings the newest. Before its first frame, it is full
/// of that frame.
class TappedLine final : public Behaviour {
 public:
  explicit TappedLine(const Setup& setup);

  /// Takes a step's input, and returns the cycles until its window is on offer.
  Cycles shift(const Token& input);
  FrameId window();

  // For its networks. The host runs them on the frames themselves, and makes a window only for others.
  FrameStore& frames() const { return frames_; }
  FrameId newest() const { return ring_[head_]; }
  void add_network() { ++networks_; }
  std::size_t networks() const { return networks_; }

  // For fitting.
  Steps delay() const { return delay_; }
  std::optional<Steps> given_delay() const { return given_delay_; }
  /// Also empties the line.
  void set_delay(Steps delay);

  Hardware hardware(const Capacity& upstream) const override;
  Statistics statistics() const override { return {{"delay", delay_.count}}; }
  void list_frames(HeldFrames& held) const override;

 private:
  FrameStore& frames_;
  FrameStore& windows_;
  std::optional<Steps> given_delay_;
  Steps delay_;
  Sequence ring_;  ///< The frame of `age` steps ago is that far after `head_`.
  std::size_t head_ = 0;
  bool is_empty_ = true;
  std::size_t networks_ = 0;
  std::vector<std::uint8_t> window_;
  std::uint64_t shifts_ = 0;
};

}  // namespace tapline::tally
