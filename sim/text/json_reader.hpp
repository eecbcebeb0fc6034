#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "topologies/config/node.hpp"

namespace tapline {

/// As the values of a config: numbers keep their text, and only strings are `quoted`. None if it is not JSON.
std::optional<Node> parse_json(std::string_view text, const Location& file = {});

inline std::uint64_t any_whole(const Node& number) { return number.as_whole(0, UINT64_MAX); }
inline double any_real(const Node& number) {
  return number.as_real(std::numeric_limits<double>::lowest(), std::numeric_limits<double>::max());
}

}  // namespace tapline
