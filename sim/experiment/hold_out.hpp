#pragma once

#include <cstdint>

#include "sim/experiment/script.hpp"

namespace tapline {

/// Whether the script learns two or more labelled recordings of some class.
bool can_hold_out(const Script& script);

/// Applies a config's `hold_out`: that share of each class's recordings is learned last, and until then each
/// `evaluate` tests those. So the accuracy is that of unseen data, and the hardware is sized for all of it.
/// Throws InputError.
Script hold_out(Script script, const Node& share, std::uint64_t seed);

}  // namespace tapline
