#pragma once

#include <csignal>
#include <utility>
#include <vector>

namespace tapline {

/// While it lives, Ctrl-C, `kill`, a hang-up or a closed pipe becomes an exception at the next `check`, so
/// that a file half written is removed. The program then dies of that signal. A second one kills it at once.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  static void check();

 private:
  std::vector<std::pair<int, struct sigaction>> before_;
};

}  // namespace tapline
