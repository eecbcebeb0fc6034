#pragma once

#include <string>
#include <vector>

#include "sim/output/strip.hpp"
#include "sim/output/terminal.hpp"

namespace tapline {

/// How many frames of this shape fit beside one another.
std::size_t pictures_in_a_row(Shape shape, const Terminal& terminal);

/// The strips, one after another, in block characters that wrap at the terminal's width.
std::string draw_strips(const std::vector<Strip>& strips, const Terminal& terminal);

}  // namespace tapline
