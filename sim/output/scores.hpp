#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "modules/core/signals.hpp"
#include "sim/text/json.hpp"
#include "topologies/netlist/netlist.hpp"

namespace tapline {

/// The `Kind::score` of the module that drives the net. Empty if it has none.
std::string_view score_on(const Netlist& netlist, std::size_t net);
// With a `full_score`, these two divide by it, as a stream's detections do.

/// `cost 12, runner-up 40`. Empty if the answer has no score.
std::string score_words(std::string_view score, const Token& answer, std::int32_t full_score = 0);
/// Adds the keys `score`, `best` and `runner_up`.
void add_scores(JsonWriter& json, std::string_view score, const Token& answer, std::int32_t full_score = 0);

}  // namespace tapline
