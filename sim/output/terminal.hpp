#pragma once

#include <cstddef>

namespace tapline {

/// What can be shown on an output stream.
struct Terminal {
  bool interactive = false;  ///< A terminal that can move its cursor, rather than a file or a pipe.
  bool colour = false;       ///< Interactive, and `NO_COLOR` is not set.
  std::size_t columns = 100;

  static Terminal of(int descriptor);
};

}  // namespace tapline
