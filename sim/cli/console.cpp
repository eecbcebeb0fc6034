#include "sim/cli/console.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <sstream>

#include "sim/io/atomic_file.hpp"
#include "sim/text/printable.hpp"

namespace tapline {

void StandardConsole::print(std::string_view text) {
  bar_.clear();
  print_result(text);
}

Terminal StandardConsole::terminal() const { return Terminal::of(STDOUT_FILENO); }

void StandardConsole::outlive_reader() { std::signal(SIGPIPE, SIG_IGN); }

void StandardConsole::warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) print_message("warning: " + printable(warning));
}

void StandardConsole::report_unmet(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) print_message(line);
}

void StandardConsole::report_error(const std::string& message) {
  print_message("error: " + printable_lines(message));
}

void StandardConsole::print_message(const std::string& line) {
  bar_.clear();
  // Unlike fmt::print, this cannot throw if the stream is closed.
  std::fputs((line + "\n").c_str(), stderr);
}

std::string printable_lines(const std::string& message) {
  std::string text;
  std::istringstream lines(message);
  for (std::string line; std::getline(lines, line);) text += (text.empty() ? "" : "\n") + printable(line);
  return text;
}

}  // namespace tapline
