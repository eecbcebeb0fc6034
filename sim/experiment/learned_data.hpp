#pragma once

#include <string>
#include <vector>

#include "sim/experiment/data.hpp"

// What a config's script learns of its `data`. This must be known before any frame is made.
namespace tapline {

/// The values of `data`: first those that the script's lessons name, in that order, and then the others.
std::vector<const Node*> learned_sets_first(const Node& config);

struct LearnedExcerpt {
  Excerpt excerpt;
  std::string label;  ///< Its entry's, or else its recording's.
};

/// Also those that are learned through slices. Throws InputError.
std::vector<LearnedExcerpt> learned_excerpts(const Node& config, const Data& data);

}  // namespace tapline
