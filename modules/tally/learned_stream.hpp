#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "modules/tally/fitting.hpp"
#include "modules/tally/vote_window.hpp"

namespace tapline::tally {

/// A group, and what it does all along the learned stream.
struct StreamGroup {
  std::size_t network = 0;
  Group group;
  std::vector<RowSet> rows;  ///< For each step.
  RowScales scales{};
  float typical_square = 0;  ///< The mean sum of its squared features, in one part.
};

using StreamGroups = std::vector<const StreamGroup*>;

/// `multiple` times as many random groups as each network has, network by network.
std::vector<StreamGroup> draw_stream_groups(const FitRequest& request, std::span<const Steps> delays,
                                            Window window, std::size_t multiple);

/// By group, then part, then row, for the window that ends with `step`, made `stretch` times as long.
std::vector<std::int8_t> window_features(const StreamGroups& groups, Window window, std::size_t step,
                                         double stretch);
std::size_t feature_count(const StreamGroups& groups, Window window);

/// What the hardware holds for one class.
struct ClassVotes {
  std::vector<std::int16_t> votes;  ///< By part, then group, then row.
  std::int32_t bias = 0;
};

/// The class's score in each step from `first` up to `end`.
std::vector<std::int32_t> stream_scores(const StreamGroups& groups, Window window, const ClassVotes& votes,
                                        std::size_t first, std::size_t end);

}  // namespace tapline::tally
