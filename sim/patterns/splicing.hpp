#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "modules/core/frame.hpp"
#include "sim/patterns/events.hpp"

namespace tapline {

/// A word or a gesture that was cut out. Its frames lie one after another: hops for sound, or else pixels.
struct CutExample {
  std::vector<std::uint8_t> frames;
  std::string label;
  bool trim = true;  ///< Of a sound: the silence and noise at its ends are not part of its event.
};

struct SplicedStream {
  std::vector<std::uint8_t> frames;
  std::vector<Event> events;
};

/// Spreads the examples evenly over a background, which may be empty. Each comes `copies` times in a row:
/// first as it is, and then at other speeds and, for sound, other levels. Labels first occur in the order
/// given.
SplicedStream splice(std::span<const CutExample> examples, Pixels background, Shape shape,
                     std::uint64_t copies, std::uint64_t seed);

}  // namespace tapline
