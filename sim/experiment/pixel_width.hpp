#pragma once

#include <string>

#include "sim/experiment/experiment.hpp"

namespace tapline {

/// Whether any pixel is neither 0 nor 255.
bool is_grey(Pixels pixels);

/// The value of a config's `pixel_bits`. Throws InputError.
Bits read_pixel_bits(const Node& node);

/// Why a grey frame may cross a channel, for a message. Empty if none can.
std::string cause_of_grey(const Experiment& experiment);

}  // namespace tapline
