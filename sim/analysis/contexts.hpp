#pragma once

#include <vector>

#include "sim/analysis/corpus.hpp"

namespace tapline {

/// How far the context of each spot, read backwards, goes on like another's. Both are indexed as the corpus.
struct ContextMatches {
  std::vector<Distance> with_any;    ///< The longest match with any other spot.
  std::vector<Distance> with_rival;  ///< Of a step: the longest with a step that has another target.
};

ContextMatches match_contexts(const Corpus& corpus);

}  // namespace tapline
