#pragma once

#include <optional>
#include <vector>

#include "modules/comparators/aligner/cue_matcher.hpp"

namespace tapline {

/// What the costs say after the frames so far.
struct CueFinding {
  Place winner = no_place;
  PathCost best = 0;
  PathCost rival = 0;  ///< The least total of a place with another reply, or the ceiling.
  float novelty = 0;
};

/// The host's record of the cue that an aligner is being shown. Frames wait until something asks about them,
/// since matching a whole cue takes far less work than renewing every cost for each of its frames.
class AlignedCue : public FrameHolder {
 public:
  AlignedCue(const LearnedPlaces& places, const AlignerSettings& settings, bool labelled);

  /// Another cue follows, against the same places.
  void restart();
  /// `no_frame` is a gap.
  void add(FrameId frame);
  bool empty() const { return waiting_.empty() && !progress_.renewed; }
  /// Call it before learning changes the places. The cue goes on, but no other may follow it.
  void expect_more_places();
  bool is_outdated() const { return outdated_; }
  /// Whether any answer is the reply of the winner, and takes the same cycles as any other.
  bool answers_with_label() const { return matchable_; }

  /// These need a cue that is not empty.
  CueFinding find();
  /// The costs, after renewing them with the frames that wait.
  Alignment& alignment();
  /// What the cue may cost, apart from `share` of another label's cost. It holds after `alignment`.
  std::uint64_t allowance() const { return progress_.allowance; }
  /// For each slot of the labels, minus the novelty that the cue has among that label's recordings.
  std::vector<double> label_scores();

  void list_frames(HeldFrames& held) const override { held.add(waiting_); }

 private:
  struct Costs {
    Distances distances;
    Alignment alignment;
    /// With quick forgetting almost any cue has a match, so novelty then comes from a second alignment that
    /// forgets more slowly. It serves only reports, and is no part of the hardware.
    std::optional<Alignment> longer{};
  };

  struct Progress {
    bool renewed = false;  ///< Some frames are in the costs.
    bool matched = false;  ///< The waiting frames have been matched once.
    bool lacks_places = false;
    std::uint64_t allowance = 0;
    double frames = 0;  ///< For novelty, in which older ones count less.
  };

  bool should_match() const { return matchable_ && !progress_.renewed && waiting_.size() > 1; }
  CueMatch match(std::size_t ranked);
  void renew(FrameId frame);
  double novelty_of(PathCost cost) const;

  const LearnedPlaces& places_;
  AlignerSettings settings_;
  bool labelled_;
  bool matchable_;
  bool outdated_ = false;
  std::uint64_t novelty_forget_;
  TypicalStep step_;
  std::optional<CueMatcher> matcher_;
  std::optional<Costs> costs_;
  Sequence waiting_;
  Progress progress_;
};

}  // namespace tapline
