#pragma once

#include <string>

#include "sim/run/result.hpp"
#include "sim/text/columns.hpp"
#include "sim/text/json.hpp"

// How an evaluation on a stream is shown.
namespace tapline {

/// Adds its keys to an evaluation's object.
void add_listening(JsonWriter& json, const Listening& heard);
/// `74 min`, or `3,000 frames` without a rate.
std::string length_words(std::uint64_t frames, double rate);
std::string listening_outcome(const Listening& heard, Seen seen);
/// A heading and a row for each label or, if the stream has no `events`, for each detection. `most` limits
/// them.
TextRows listening_rows(const Listening& heard, std::size_t most);
/// The detections as an Audacity label track or, without a rate, as a table of first,last,label.
std::string label_track(const Listening& heard);

}  // namespace tapline
