#include "sim/output/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace tapline {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace

Terminal Terminal::of(int descriptor) {
  constexpr std::size_t narrowest = 30;
  Terminal terminal;
  terminal.interactive = ::isatty(descriptor) == 1 && environment("TERM") != "dumb";
  terminal.colour = terminal.interactive && environment("NO_COLOR").empty();
  winsize size{};
  if (::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    terminal.columns = std::max<std::size_t>(size.ws_col, narrowest);
  }
  return terminal;
}

std::string Terminal::styled(Style style, std::string_view text) const {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), text) : std::string{text};
}

}  // namespace tapline
