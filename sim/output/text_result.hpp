#pragma once

#include <string>

#include "sim/output/entry_view.hpp"
#include "sim/output/terminal.hpp"

namespace tapline {

/// What `tapline run` prints for people: the script's entries, abridged if long, and then the cost.
std::string text_result(const Experiment& experiment, const Result& result, const EntryViews& entries,
                        const Terminal& terminal, bool with_pictures);

}  // namespace tapline
