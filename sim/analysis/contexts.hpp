#pragma once

#include <vector>

#include "sim/analysis/corpus.hpp"

namespace tapline {

/// Two spots *match* for as many frames as their contexts agree, read backwards. Indexed by `Spot::index`.
struct ContextMatches {
  std::vector<Distance> with_any;    ///< The longest match with any other spot.
  std::vector<Distance> with_rival;  ///< Of a step: the longest with a step that has another successor.
};

ContextMatches match_contexts(const Corpus& corpus);

}  // namespace tapline
