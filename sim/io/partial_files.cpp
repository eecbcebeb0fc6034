#include "sim/io/partial_files.hpp"

#include <sched.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <vector>

namespace tapline {
namespace {

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGQUIT, SIGXCPU};

// A handler can reach nothing but globals, and may not use a mutex.
std::vector<std::string> partial_files;
std::atomic_flag list_is_in_use;

/// Keeps other threads, and this thread's signal handlers, away from the list.
class ListLock {
 public:
  ListLock() {
    sigset_t all{};
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before_);
    while (list_is_in_use.test_and_set()) ::sched_yield();
  }
  ListLock(const ListLock&) = delete;
  ListLock& operator=(const ListLock&) = delete;
  ~ListLock() {
    list_is_in_use.clear();
    ::pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t before_{};
};

void remove_partial_files(int signal) {
  const ListLock lock;
  for (const std::string& path : partial_files) ::unlink(path.c_str());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void replace_handler(void (*old_handler)(int), void (*new_handler)(int)) {
  for (const int signal : ending_signals) {
    struct sigaction action{};
    if (::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == old_handler)
      std::signal(signal, new_handler);
  }
}

}  // namespace

void list_partial_file(const std::string& path) {
  const ListLock lock;
  partial_files.push_back(path);
  if (partial_files.size() == 1) replace_handler(SIG_DFL, remove_partial_files);
}

void unlist_partial_file(const std::string& path) {
  const ListLock lock;
  std::erase(partial_files, path);
  if (partial_files.empty()) replace_handler(remove_partial_files, SIG_DFL);
}

}  // namespace tapline
