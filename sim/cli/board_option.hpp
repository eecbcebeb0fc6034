#pragma once

#include <optional>

#include "sim/board/board.hpp"
#include "sim/cli/command.hpp"

namespace tapline {

/// The board that `--board` names, if it is given. Throws an InputError if another option contradicts it.
std::optional<Board> board_from(const Arguments& arguments);

}  // namespace tapline
