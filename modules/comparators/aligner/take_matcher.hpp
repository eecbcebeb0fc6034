#pragma once

#include <optional>

#include "modules/comparators/aligner/alignment.hpp"
#include "modules/core/detection.hpp"

namespace tapline {

/// Scores each frame of an endless stream by the stored take that ends best in it. A *take* is a sequence
/// whose last place replies with a label.
class TakeMatcher {
 public:
  TakeMatcher(const LearnedPlaces& places, const AlignerSettings& settings);

  /// A new stream follows.
  void restart();
  /// Call it when places have been added. The matches so far are dropped.
  void grow();
  /// No match passes through the places that are `left_out`.
  Scored add(Pixels frame, PlaceRun left_out = {});

  struct Take {
    Place last;
    LabelNumber label;
    PathCost full_score;  ///< One `edge` for each of its frames.
  };
  const std::vector<Take>& takes() const { return takes_; }

 private:
  const LearnedPlaces& places_;
  AlignerSettings settings_;
  Distances distances_;
  std::optional<Alignment> alignment_;
  std::vector<Take> takes_;
};

}  // namespace tapline
