#pragma once

#include "modules/comparators/aligner/alignment.hpp"

namespace tapline {

struct FitRequest {
  GivenSettings given;
  double false_accepts = 1;    ///< Of recordings whose class was never learned.
  double false_recalls = 0;    ///< Of cues that were never learned.
  bool merges_frames = false;  ///< If so, left-out frames equal stored ones, but a real cue's seldom will.
  bool are_pictures = false;   ///< The frames have several rows.
};

/// These choose the settings that are not given, by cross-validation: they leave out one recording or stretch
/// at a time, and show it as a cue to the rest. docs/aligner.md has the rules.
namespace fitting {
AlignerSettings for_labels(const LearnedPlaces& places, const FitRequest& request);
AlignerSettings for_series(const LearnedPlaces& places, const FitRequest& request);
}  // namespace fitting

}  // namespace tapline
