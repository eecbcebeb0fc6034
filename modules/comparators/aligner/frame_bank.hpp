#pragma once

#include "modules/comparators/aligner/alignment.hpp"
#include "modules/parts/running_mean.hpp"
#include "modules/parts/search_engines.hpp"

namespace tapline {

/// Holds each frame once: tapline_frame_bank.v. An aligner has one for its frames and one for its labels.
class FrameBank {
 public:
  /// `capacity` names the parameter that limits it. A frame that is within `vigilance` of a stored one, under
  /// `manhattan`, takes that one's slot.
  FrameBank(const Setup& setup, const std::string& port, Bits bits, double vigilance, std::string capacity);

  /// Finds or stores the frame, and adds to `cycles`. Returns its slot, or `no_slot` if the frame is new and
  /// there is no room.
  Slot learn(FrameId frame, Cycles& cycles);
  void count_fetches(std::uint64_t frames) { fetched_ += frames; }

  const FrameIndex& frames() const { return frames_; }
  const FramePort& port() const { return port_; }
  Score vigilance() const { return vigilance_; }
  std::uint64_t built() const { return std::max<std::uint64_t>(capacity_, frames_.size()); }
  std::uint64_t refused() const { return refused_; }

  /// `prefix` begins the names of its parts.
  Hardware hardware(const std::string& prefix) const;
  FrameList save() const;
  void load(const FrameList& list);

 private:
  Precision precision_;
  Score vigilance_;
  std::string capacity_name_;
  std::uint64_t capacity_;  ///< 0: no limit.
  FramePort port_;
  SearchEngines engine_;
  FrameIndex frames_;
  std::uint64_t written_ = 0;
  std::uint64_t fetched_ = 0;
  std::uint64_t refused_ = 0;
};

}  // namespace tapline
