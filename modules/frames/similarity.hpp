#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "modules/core/parameters.hpp"

namespace tapline {

enum class Metric : std::uint8_t { pearson, cosine, euclidean, manhattan };

/// A similarity as the integer that hardware and host alike work with. docs/timing.md defines it.
enum class Score : std::uint32_t {
  none = 0,                     ///< Never a match.
  perfect = 1U << 24U,          ///< A similarity of 1.
  identical = (1U << 24U) + 1,  ///< The equality flag, which outranks every score.
};

/// How well two frames match.
struct Fit {
  Score score = Score::none;
  std::uint32_t distance = 0;  ///< The sum of the pixels' differences under `manhattan`, and otherwise 0.
};

/// What a frame needs to be the best match so far, or to tie with it. `manhattan` prefers the least distance
/// among the frames that meet the threshold. The other metrics prefer the highest score.
struct Bar {
  Metric metric = Metric::pearson;
  Score score = Score::none;
  std::uint32_t distance = UINT32_MAX;

  bool admits(Fit fit) const { return fit.score >= score && fit.distance <= distance; }
  /// Takes a fit that it admits as the best so far. Returns false for a tie.
  bool raise_to(Fit fit) {
    return metric == Metric::manhattan ? std::exchange(distance, fit.distance) != fit.distance
                                       : std::exchange(score, fit.score) != fit.score;
  }
};

/// The least score that meets a similarity above 0 and up to 1. Only identical frames meet 1.
Score threshold_for(Metric metric, double similarity);
/// The similarity that a score stands for, from 0 to 1.
double similarity_of(Metric metric, Score score);

/// The `similarity` parameter of a kind, and its value.
ParameterSpec metric_parameter();
Metric metric_of(const Parameters& parameters);
/// A parameter that is a similarity, and the least score that meets it under the kind's metric.
ParameterSpec threshold_parameter(std::string name, double fallback, std::string description);
Score threshold_of(const Parameters& parameters, std::string_view name);
ParameterSpec recall_threshold_parameter(
    std::string description = "The least similarity that recalls anything.");

}  // namespace tapline
