#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "modules/core/frame.hpp"
#include "modules/frames/frame_store.hpp"

namespace tapline::tally {

/// The frames that reached a network in learning. The host keeps them to fit from; the hardware does not.
struct Lessons {
  FrameStore& store;
  Sequence frames{};
  std::vector<std::size_t> starts{};  ///< The first frame of each recording, in rising order.
};

/// Successive frames of one recording that have one label.
struct Example {
  std::size_t recording_start = 0;
  std::size_t first = 0;
  std::size_t end = 0;
  std::size_t label = 0;  ///< The number of its class.
};

}  // namespace tapline::tally
