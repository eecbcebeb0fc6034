#pragma once

#include <cstddef>
#include <vector>

#include "modules/core/detection.hpp"

namespace tapline {

struct DetectorGoal {
  double false_alarms_per_hour = 1;  ///< For each label.
  double steps_per_second = 0;       ///< If 0, a typical event is taken to last a second.
  std::uint16_t patience = 0;        ///< These two are fitted if they are 0.
  std::uint16_t rest = 0;
};

struct FittedDetector {
  DetectorSettings settings;
  /// The labels of which these settings find fewer than half the occurrences in the rehearsal.
  std::vector<LabelNumber> mostly_missed{};
};

/// A label of which the rehearsal says too little keeps its `earlier` threshold, if it has one.
FittedDetector fit_detector(const Rehearsal& rehearsal, const DetectorGoal& goal,
                            const std::vector<std::int32_t>& earlier = {});

}  // namespace tapline
