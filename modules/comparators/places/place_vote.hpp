#pragma once

#include <vector>

#include "modules/comparators/voting.hpp"

namespace tapline {

/// The last stage of both comparators of places. The *nominees* are the places that tie for the most votes.
/// They are ambiguous only if they name different patterns. docs/exact-recall.md gives the cycles.
class PlaceVote {
 public:
  explicit PlaceVote(const Setup& setup) : choice_(setup) {}

  const FrameChoice& choice() const { return choice_; }

  /// Stores an association's frame, and returns the cycles.
  Cycles hold_frame();
  /// The most frames stored during one step.
  std::uint64_t most_held() const { return most_held_; }

  /// Enters a place that has the most votes, with the frame that it names.
  void nominate(Place place, FrameId frame);
  void drop_nominees();
  /// Whether further nominees can change nothing.
  bool surely_tied() const { return choice_.agreement.exact() && nominees_.size() > 1; }
  /// Judges the nominees. The cycles include reading out the frame.
  Verdict decide(std::uint32_t votes, std::uint32_t voters);
  void end_step();
  std::uint64_t frames_read() const { return frames_read_; }

  /// The inputs, and any circuit that scores the nominees.
  Hardware hardware() const;
  /// A RAM for the stored frames.
  Ram held_frames(std::uint64_t frames) const {
    return choice_.ram.ram("held", frames, frames_read_ + scored_, frames_held_);
  }
  void list_frames(HeldFrames& held) const { held.add(nominees_); }

 private:
  bool nominees_agree(Cycles& cycles);

  FrameChoice choice_;

  Place first_place_ = 0;
  FrameId first_frame_ = no_frame;
  std::vector<FrameId> nominees_;
  std::uint64_t held_ = 0;
  std::uint64_t most_held_ = 0;
  std::uint64_t frames_held_ = 0;
  std::uint64_t frames_read_ = 0;
  std::uint64_t scored_ = 0;
};

}  // namespace tapline
