#include "sim/cli/board_option.hpp"

#include <fmt/format.h>

namespace tapline {

std::optional<Board> board_from(const Arguments& arguments) {
  const std::optional<std::string> name = arguments.value("--board");
  if (!name) return std::nullopt;
  Board board = find_board(Node::scalar(*name, Location::in("--board")));
  if (arguments.has("--target")) throw InputError("a board has its own part; leave out --target");
  for (const std::string& own : board.settings()) {
    const std::string key = parse_setting(own).key;
    for (const std::string& given : arguments.values("--set")) {
      if (given != own && parse_setting(given).key == key)
        throw InputError(
            fmt::format("this board has {}; leave out --set {}, or write a board file", own, key));
    }
  }
  return board;
}

}  // namespace tapline
