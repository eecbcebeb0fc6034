#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "modules/core/frame.hpp"
#include "sim/output/terminal.hpp"
#include "sim/patterns/patterns.hpp"

namespace tapline {

/// A frame, reshaped and shrunk for display.
struct Thumbnail {
  Shape shape;
  std::vector<std::uint8_t> pixels;
};

/// A long single row of pixels is wrapped into a square. A frame with a side above `longest_side` is shrunk
/// by averaging. With no pixels, the thumbnail is blank.
Thumbnail thumbnail_of(Pixels pixels, Shape shape, std::size_t longest_side);

/// One frame of a strip (a row of labelled pictures), or a marker for `left_out` omitted frames.
struct StripFrame {
  FrameId frame = no_frame;
  std::string label{};
  bool wrong = false;
  std::uint64_t left_out = 0;
};

struct Strip {
  std::string title;  ///< `cue`, `output`, `expected`...
  const Patterns* patterns = nullptr;
  std::vector<StripFrame> frames{};

  /// The labels, on one line.
  std::string text() const;
};

/// Which positions of a long strip are shown. Strips with the same abridgement stay aligned.
struct Abridgement {
  std::size_t length = 0;  ///< Of the longest strip.
  std::size_t most = 0;
  std::optional<std::size_t> focus{};  ///< A position to keep, beside the start and the end.
};

Strip make_strip(std::string title, const Patterns& patterns, std::size_t size, const Abridgement& cut,
                 const std::function<StripFrame(std::size_t)>& frame_at);

/// How many frames of this shape fit beside one another.
std::size_t pictures_in_a_row(Shape shape, const Terminal& terminal);

/// The strips, one after another, in block characters that wrap at the terminal's width.
std::string draw_strips(const std::vector<Strip>& strips, const Terminal& terminal);

}  // namespace tapline
