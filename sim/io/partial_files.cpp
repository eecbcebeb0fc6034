#include "sim/io/partial_files.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <vector>

namespace tapline {
namespace {

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGQUIT, SIGXCPU};

/// A handler can reach nothing but a global.
std::vector<std::string> partial_files;

void remove_partial_files(int signal) {
  for (const std::string& path : partial_files) ::unlink(path.c_str());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Keeps the handler from seeing the list while it changes.
class AllSignalsHeld {
 public:
  AllSignalsHeld() {
    sigset_t all{};
    sigfillset(&all);
    ::sigprocmask(SIG_BLOCK, &all, &before_);
  }
  AllSignalsHeld(const AllSignalsHeld&) = delete;
  AllSignalsHeld& operator=(const AllSignalsHeld&) = delete;
  ~AllSignalsHeld() { ::sigprocmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

void replace_handler(void (*old_handler)(int), void (*new_handler)(int)) {
  for (const int signal : ending_signals) {
    struct sigaction action{};
    if (::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == old_handler)
      std::signal(signal, new_handler);
  }
}

}  // namespace

void list_partial_file(const std::string& path) {
  const AllSignalsHeld held;
  partial_files.push_back(path);
  if (partial_files.size() == 1) replace_handler(SIG_DFL, remove_partial_files);
}

void unlist_partial_file(const std::string& path) {
  const AllSignalsHeld held;
  std::erase(partial_files, path);
  if (partial_files.empty()) replace_handler(remove_partial_files, SIG_DFL);
}

}  // namespace tapline
