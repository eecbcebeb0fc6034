#include "sim/cli/console.hpp"

#include <unistd.h>

#include <csignal>

#include "sim/io/atomic_file.hpp"
#include "sim/text/messages.hpp"

namespace tapline {

void StandardConsole::print(std::string_view text) {
  bar_.clear();
  print_result(text);
}

Terminal StandardConsole::terminal() const { return Terminal::of(STDOUT_FILENO); }

void StandardConsole::outlive_reader() { std::signal(SIGPIPE, SIG_IGN); }

void StandardConsole::warn(const std::vector<std::string>& warnings) {
  if (!warnings.empty()) bar_.clear();
  for (const std::string& warning : warnings) tell::warning(warning);
}

void StandardConsole::report_unmet(const std::vector<std::string>& lines) {
  bar_.clear();
  for (const std::string& line : lines) tell::note(line);
}

void StandardConsole::report_error(const std::string& message) { report_error(message, 0); }

void StandardConsole::report_error(const std::string& message, int error_number) {
  bar_.clear();
  tell::error(message, error_number);
}

}  // namespace tapline
