#pragma once

#include <cstdint>
#include <string_view>

namespace tapline {

enum class CellKind : std::uint8_t {
  empty,
  number,
  label,  ///< A word.
  time,   ///< A date or a time of day.
  faulty  ///< NaN, a spreadsheet's error, or something that starts as a number and is none.
};

struct Cell {
  CellKind kind = CellKind::empty;
  double value = 0;
};

/// `decimal` is '.' or ','; the other may group thousands.
Cell read_cell(std::string_view text, char decimal);

}  // namespace tapline
