#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "modules/core/detection.hpp"
#include "sim/experiment/experiment.hpp"
#include "sim/run/driver.hpp"
#include "sim/run/listening_result.hpp"

// Learning and listening to streams. Only the last two calls need a script.
namespace tapline {

/// Clears, and learns each frame with the label of its event. Frames are asked for once each, in order, and
/// `first` is the number that the events give to the first of them. `Driver::settle` must follow.
void learn_stream(Driver& driver, const FrameSource& frames, std::span<const Event> events, Patterns& labels,
                  std::uint64_t first = 0);

/// The event, if there is one, in the `answer` that `Driver::show` gave for this frame of a stream.
std::optional<Detected> detected_in(const Token& answer, std::uint64_t frame, const Detecting& detector,
                                    const Patterns& labels);

/// For each learned label, in the units of `Detected::score`.
std::map<std::string, double> thresholds_of(const Detecting& detector, const Patterns& labels);
/// Changes those of the named labels through the design's own inputs, which begins with a clear. Throws an
/// InputError for a label that was not learned.
void set_thresholds(Driver& driver, const Detecting& detector, const Workload& workload,
                    const std::map<std::string, double>& thresholds);

void learn_stream(Driver& driver, const Stream& stream, const Experiment& experiment);
Listening listen(Driver& driver, const Detecting& detector, const Stream& stream,
                 const Experiment& experiment);

}  // namespace tapline
