#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "modules/comparators/aligner/alignment.hpp"

namespace tapline {

/// The totals after a whole cue.
struct CueCosts {
  std::vector<PathCost> label_totals;
  PathCost rival = 0;
  std::vector<std::pair<Place, PathCost>> voters{};  ///< In rising order of place.
};

/// The least of the totals for rank 1, the next for rank 2, and so on. The ceiling if there are too few.
PathCost least_at_rank(std::vector<PathCost> totals, std::size_t rank, PathCost ceiling);

/// Finds the labelled recordings that a whole cue fits best. It aligns the cue with one group of recordings
/// at a time, the most promising first, and drops each path that cannot beat the totals found so far.
class RecordingSearch {
 public:
  /// Whether it can stand in for an `Alignment`, and is likely to be faster.
  static bool suits(const LearnedPlaces& places, const AlignerSettings& settings);
  /// Whether a result is that of an `Alignment`. A search never halves the costs.
  static bool stands(std::span<const PathCost> label_totals) {
    return std::ranges::min(label_totals) < halving_cost;
  }
  RecordingSearch(const LearnedPlaces& places, const AlignerSettings& settings);

  /// The settings of each question must measure like those that it was made with.
  bool measures_like(const AlignerSettings& settings) const { return measure_.measures_like(settings); }
  /// The totals of the cheapest `labels` labels are exact, and the others may be too high.
  CueCosts match(std::span<const FrameId> cue, const AlignerSettings& settings, std::size_t labels);
  /// The label totals for the recording whose first key is at `first`, against all other recordings. That of
  /// its own label is exact, and so are those of the cheapest `rivals` others.
  std::vector<PathCost> leave_out(Place first, const AlignerSettings& settings, std::size_t rivals);

 private:
  /// The places of a sequence that have keys.
  struct Recording {
    Place first;
    Place length;
    Slot label;
  };
  class Standings;

  static std::vector<Recording> recordings_of(const LearnedPlaces& places);
  kernels::RecordingGroup group_of(std::span<const Recording> recordings);
  std::span<const Recording> members(std::size_t group) const;
  void align(std::size_t group, std::size_t band, Standings& standings);
  void search(std::span<const FrameId> cue, const AlignerSettings& settings, Standings& standings);

  const LearnedPlaces& places_;
  AlignerSettings measure_;
  Features features_;
  std::size_t lanes_ = kernels::group_lanes();
  std::vector<Recording> recordings_;  ///< In the order of the groups' lanes.
  std::vector<kernels::RecordingGroup> groups_;
  kernels::WholeCue cue_;
  kernels::Vectors totals_;
  kernels::Vectors floors_;
};

}  // namespace tapline
