#pragma once

#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "modules/comparators/aligner/recording_search.hpp"

namespace tapline {

/// What an `Alignment` says after the last frame of a cue.
struct CueMatch {
  PathCost best = 0;
  Place winner = no_place;
  PathCost rival = 0;  ///< The ceiling if there is none, or if it was not asked for.
  std::vector<Place> voters{};
  std::vector<PathCost> label_totals{};  ///< The ceiling for a label that was not asked for.
  std::vector<std::size_t> halvings{};   ///< The frames of the cue before which the costs were halved.
};

/// Matches a whole cue against labelled recordings. It gives exactly the results of an `Alignment`, but
/// leaves out the work that cannot change them.
class CueMatcher {
 public:
  static constexpr std::size_t all_labels = std::numeric_limits<std::size_t>::max();

  static bool serves(const LearnedPlaces& places, const AlignerSettings& settings);
  /// The places must not change while it lives.
  CueMatcher(const LearnedPlaces& places, const AlignerSettings& settings);

  /// The cue has at least one frame, and `no_frame` is a gap. It finds the totals of the best label and of
  /// the `ranked` next best. Each of those takes time, and the `rival` needs one.
  CueMatch match(std::span<const FrameId> cue, std::size_t ranked = 1);

 private:
  /// Renews every cost for every frame, where a search would be slower, or the costs may be halved.
  struct Plain {
    Distances distances;
    Alignment alignment;
  };

  CueCosts align_plainly(std::span<const FrameId> cue, std::vector<std::size_t>& halvings);

  const LearnedPlaces& places_;
  AlignerSettings settings_;
  std::optional<RecordingSearch> search_;
  std::optional<Plain> plain_;
  ReplyVote vote_;
};

}  // namespace tapline
