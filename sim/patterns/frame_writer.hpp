#pragma once

#include <map>
#include <string>

#include "modules/frames/frame_store.hpp"
#include "sim/patterns/scale.hpp"

namespace tapline {

/// Writes frames by the path's extension: `.npy`, `.csv`, `.tsv`, or else a folder of `0.png`, `1.png`...
/// `no_frame` is written as a blank frame. A failed write throws std::system_error.
/// `most` is the most frames that the run could have output. Old pictures numbered below it are removed.
void write_frames(const std::string& path, const Sequence& frames, const FrameStore& store, Shape shape,
                  std::size_t most = 0);
/// The same in the data's own units, with NaN for `no_frame`. The path must not be that of a folder.
void write_values(const std::string& path, const Sequence& frames, const FrameStore& store, Shape shape,
                  const Scales& scales);
/// Whether `write_frames` takes this path for a folder.
bool writes_folder(const std::string& path);
/// The paths, by number, of the pictures in a folder that up to `most` frames would overwrite. Throws
/// InputError if it holds any other, which would be mistaken for a frame and may be the user's own.
std::map<std::size_t, std::string> replaceable_pictures(const std::string& folder, std::size_t most);

/// An 8-bit grey PNG.
std::string encode_png(Pixels pixels, Shape shape);

}  // namespace tapline
