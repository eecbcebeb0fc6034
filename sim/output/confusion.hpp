#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/patterns/patterns.hpp"
#include "sim/run/result.hpp"
#include "sim/text/columns.hpp"

namespace tapline {

/// How often each true label got each answer.
struct Confusion {
  /// The labels in order, then any placeholders for no label: `(unknown)`, `(ambiguous)` or `?`.
  std::vector<std::string> names;
  std::map<std::size_t, std::map<std::size_t, std::uint64_t>>
      counts;  ///< [true label][answer], as positions in `names`.
};

Confusion confusion_of(const std::vector<LabelTrial>& trials, const Patterns& labels);
/// A heading, and a row for each true label. Empty if there are more than `most` names.
TextRows confusion_rows(const Confusion& confusion, std::size_t most);
/// `7 as 1 ×3, 2 as 8 ×1`: the commonest mistakes.
std::string commonest_mistakes(const Confusion& confusion);

}  // namespace tapline
