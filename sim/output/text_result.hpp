#pragma once

#include <string>

#include "sim/output/entry_view.hpp"
#include "sim/output/terminal.hpp"

namespace tapline {

/// What `tapline run` prints for people: the script's entries, abridged if long, and then the cost.
std::string text_result(const Experiment& experiment, const Result& result, const EntryViews& entries,
                        const Terminal& terminal, bool with_pictures);

/// `8 modules, frames of 11x11 at 1 bit a pixel, a clock of 1 ns, seed 1`.
std::string design_in_brief(const Experiment& experiment);
/// `20.3 µs`.
std::string simulated_time(const Experiment& experiment, Cycles cycles);

}  // namespace tapline
