#pragma once

#include "modules/frames/frame_store.hpp"

namespace tapline {

/// A temporary frame with the same pixels, under a handle that `intern` never gives.
FrameId twin_of(FrameId frame, FrameStore& store);

}  // namespace tapline
