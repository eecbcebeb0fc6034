#pragma once

#include <cstdint>

#include "modules/core/frame.hpp"
#include "topologies/config/node.hpp"

namespace tapline {

/// `WxH`, or a count of pixels in one row.
Shape shape_in(const Node& size);
/// Refuses a shape that is empty or past the limit.
Shape checked_shape(std::uint64_t width, std::uint64_t height, const Location& where);

}  // namespace tapline
