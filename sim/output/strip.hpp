#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/patterns/patterns.hpp"

namespace tapline {

/// One frame of a film strip, or a run of frames that is left out.
struct Still {
  FrameId frame = no_frame;
  std::string label{};
  bool wrong = false;
  std::uint64_t left_out = 0;
};

struct Strip {
  std::string title;  ///< `cue`, `output`, `expected`...
  const Patterns* patterns = nullptr;
  std::vector<Still> stills{};

  /// The labels, on one line.
  std::string text() const;
};

/// How strips are abridged. Those that share a cut stay in line with one another.
struct Cut {
  std::size_t length = 0;  ///< Of the longest of them.
  std::size_t most = 0;
  std::optional<std::size_t> focus{};  ///< A position to keep, beside the start and the end.
};

Strip make_strip(std::string title, const Patterns& patterns, std::size_t size, const Cut& cut,
                 const std::function<Still(std::size_t)>& still_at);

}  // namespace tapline
