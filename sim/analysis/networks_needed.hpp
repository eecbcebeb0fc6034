#pragma once

#include <optional>
#include <vector>

#include "sim/analysis/budget.hpp"
#include "sim/analysis/corpus.hpp"

namespace tapline {

struct NetworksNeeded {
  std::optional<Distance> networks;  ///< None: no number is enough.
  bool settled = true;               ///< If not, the search ran out, and `networks` is a lower bound.
  /// Those whose last step has a rival even when every frame before it has a network.
  std::vector<std::size_t> unfinished{};
};

/// The fewest networks, with delays 1..n, that leave `mann` no ambiguous step. Never fewer than `degree`.
NetworksNeeded networks_needed(const Corpus& corpus, Distance degree, Budget budget);

}  // namespace tapline
