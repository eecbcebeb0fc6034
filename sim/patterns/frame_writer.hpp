#pragma once

#include <string>

#include "modules/frames/frame_store.hpp"

namespace tapline {

/// Writes frames by the path's extension: `.npy`, `.csv`, `.tsv`, or else a folder of `0.png`, `1.png`...
/// `no_frame` is written as a blank frame. A failed write throws std::system_error.
void write_frames(const std::string& path, const Sequence& frames, const FrameStore& store, Shape shape);
/// Whether `write_frames` takes this path for a folder.
bool writes_folder(const std::string& path);

/// An 8-bit grey PNG.
std::string encode_png(Pixels pixels, Shape shape);

}  // namespace tapline
