#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tapline {

/// The values are ANSI codes.
enum class Style : int { bold = 1, faint = 2, bad = 31, good = 32 };

/// What can be shown on an output stream.
struct Terminal {
  bool interactive = false;  ///< A terminal that can move its cursor, rather than a file or a pipe.
  bool colour = false;       ///< Interactive, and `NO_COLOR` is not set.
  std::size_t columns = 100;

  static Terminal of(int descriptor);

  std::string styled(Style style, std::string_view text) const;
};

}  // namespace tapline
