#pragma once

#include <cstdint>
#include <string_view>

namespace tapline {

enum class CellKind : std::uint8_t {
  missing,  ///< Empty, NaN, a dash or a spreadsheet's error.
  number,
  amount,  ///< One number with a sign or a unit: `$5`, `12%`, `3 kg`.
  date,    ///< Other text that starts with a digit: `1990-01`, `12:30`, `1970 Q1`.
  word
};

struct Cell {
  CellKind kind = CellKind::missing;
  double value = 0;
};

/// `decimal` is '.' or ','; the other may group thousands.
Cell read_cell(std::string_view text, char decimal);

}  // namespace tapline
