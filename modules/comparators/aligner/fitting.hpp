#pragma once

#include "modules/comparators/aligner/alignment.hpp"

namespace tapline {

struct FitRequest {
  GivenSettings given;
  double false_accepts = 1;    ///< Of recordings whose class was never learned.
  double false_recalls = 0;    ///< Of cues that were never learned.
  bool merges_frames = false;  ///< If so, a cue's frames will seldom equal stored ones, as left-out ones do.
};

/// Chooses the settings that are not given, by leaving out each of some recordings or stretches in turn and
/// asking the rest about it. docs/aligner.md has the rules.
AlignerSettings fit_settings(const LearnedPlaces& places, const FitRequest& request);

}  // namespace tapline
