#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "modules/core/signals.hpp"
#include "sim/experiment/script.hpp"
#include "sim/patterns/array.hpp"

namespace tapline {

/// As much of a cue or an output as a picture shows.
struct Preview {
  /// `from_end` keeps the last frames, in place of the first.
  static Preview of(std::size_t length, Shape shape, const std::function<Pixels(std::size_t)>& pixels_at,
                    bool from_end = false);

  Shape shape;
  std::size_t length = 0;                         ///< Of the whole sequence.
  std::size_t first = 0;                          ///< The position of the first frame kept.
  std::vector<std::vector<std::uint8_t>> frames;  ///< A gap has no pixels.
};

/// What a live system answered. It refers to nothing in the system.
struct Reply {
  std::optional<DecodedArray> frames;  ///< In the caller's units. None if the system has learned labels.
  std::vector<std::string> labels;     ///< In place of the frames. One is empty where there is no answer.
  std::vector<Token> answers;          ///< One for each frame or label, but not from `recall` or `list`.
  /// Only if asked for. For each cue: each label that the design scored, and its score. Higher is better.
  std::vector<std::vector<std::pair<std::string, double>>> scores;
  std::optional<Stop> stop;  ///< Only from `recall`.
  Cycles cycles;
  Preview cue;
  Preview output;
};

/// A fragment of HTML with pictures of the cue and the output. It has no script, and fetches nothing.
std::string html_of(const Reply& reply);

}  // namespace tapline
