#pragma once

#include <vector>

#include "sim/experiment/script.hpp"

namespace tapline::rtl {

/// Shortens a script's questions to about `most` steps, which its entries share equally. Of a set of cues it
/// keeps some that are evenly spaced, and of a stream or a long cue the start. What is learned stays as it
/// is. Returns whether anything was left out.
bool keep_sample(Script& script, const std::vector<StoredSequence>& loaded, Steps most);

/// If the script only learns, adds a question about the first thing that it learns, for `keep_sample` to
/// shorten.
void ask_about_first_lesson(Script& script);

}  // namespace tapline::rtl
