#pragma once

#include <optional>
#include <unordered_map>

#include "modules/comparators/aligner/alignment.hpp"
#include "modules/parts/running_mean.hpp"
#include "modules/parts/search_engines.hpp"

namespace tapline {

/// Gives each distinct frame a slot. The host does this once, for all the banks that hold those frames.
class FrameSlots {
 public:
  /// `capacity` names the parameter that limits it. A frame that is within `vigilance` of a stored one, under
  /// `manhattan`, takes that one's slot.
  FrameSlots(const Setup& setup, const std::string& port, Bits bits, double vigilance, std::string capacity);

  /// Finds or stores the frame. Returns `no_slot` if it is new and there is no room.
  Slot learn(FrameId frame);

  const FrameIndex& frames() const { return frames_; }
  Score vigilance() const { return vigilance_; }
  std::uint64_t capacity() const { return capacity_; }
  /// Whether what stands for a frame is the same whichever others came before it.
  bool is_exact() const { return vigilance_ == Score::identical && capacity_ == 0; }
  std::uint64_t refused() const { return refused_; }

  FrameList save() const;
  void load(const FrameList& list);

 private:
  Precision precision_;
  Score vigilance_;
  std::string capacity_name_;
  std::uint64_t capacity_;  ///< 0: no limit.
  FrameIndex frames_;
  std::uint64_t refused_ = 0;
};

/// The hardware that holds some or all of those frames, in slots of its own: tapline_frame_bank.v.
class FrameBank {
 public:
  FrameBank(const FrameSlots& all, const FramePort& port);

  /// Searches for the frame, and stores it if it is new. It refuses `no_slot`.
  Cycles learn(Slot slot);
  /// As `learn`, for a frame of a saved memory.
  void load(Slot slot);
  void load_all();
  void count_fetches(std::uint64_t frames) { fetched_ += frames; }

  /// Where this bank has the frame.
  std::optional<Slot> find(Slot slot) const;
  const FramePort& port() const { return port_; }
  std::size_t size() const { return held_.size(); }
  std::uint64_t built() const { return std::max<std::uint64_t>(all_.capacity(), size()); }
  std::uint64_t refused() const { return refused_; }
  /// The frames that came from a saved memory. They are the first.
  Sequence loaded() const;

  /// `prefix` begins the names of its parts.
  Hardware hardware(const std::string& prefix) const;

 private:
  /// Returns whether it is new.
  bool hold(Slot slot);

  const FrameSlots& all_;
  FramePort port_;
  SearchEngines engine_;
  std::vector<Slot> held_;
  std::unordered_map<Slot, Slot> renumbered_;  ///< The frames whose slot here is another.
  std::size_t loaded_ = 0;
  std::uint64_t fetched_ = 0;
  std::uint64_t refused_ = 0;
};

}  // namespace tapline
