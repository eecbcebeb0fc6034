#include "sim/io/partial_files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <string_view>
#include <vector>

#include "sim/io/signals.hpp"

namespace tapline {
namespace {

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGQUIT, SIGXCPU};

struct PartialFile {
  std::string path;
  pid_t owner = ::getpid();  ///< A forked child inherits the list, and must leave its parent's files alone.
};

// A handler can reach nothing but globals, and may not use a mutex.
std::vector<PartialFile> partial_files;
std::atomic_flag list_is_in_use;

/// Keeps other threads, and this thread's signal handlers, away from the list.
class ListLock {
 public:
  ListLock() {
    while (list_is_in_use.test_and_set()) ::sched_yield();
  }
  ListLock(const ListLock&) = delete;
  ListLock& operator=(const ListLock&) = delete;
  ~ListLock() { list_is_in_use.clear(); }

 private:
  HeldSignals held_;
};

/// As `remove_all`, which a handler may not call because it allocates.
void remove_tree(int parent, const char* name) {
  if (::unlinkat(parent, name, 0) == 0) return;
  // A tool that is still running may add to the folder.
  for (int tries = 0; tries < 10 && ::unlinkat(parent, name, AT_REMOVEDIR) != 0; ++tries) {
    const int folder = ::openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    if (folder < 0) return;
    alignas(dirent64) std::array<char, 2048> entries{};
    for (ssize_t size = 0; (size = ::getdents64(folder, entries.data(), entries.size())) > 0;) {
      for (const char* at = entries.data(); at < entries.data() + size;) {
        const auto* entry = reinterpret_cast<const dirent64*>(at);
        const std::string_view child = entry->d_name;
        if (child != "." && child != "..") remove_tree(folder, entry->d_name);
        at += entry->d_reclen;
      }
    }
    ::close(folder);
  }
}

void remove_partial_files(int signal) {
  const ListLock lock;
  for (const PartialFile& file : partial_files) {
    if (file.owner == ::getpid()) remove_tree(AT_FDCWD, file.path.c_str());
  }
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
  partial_files.push_back({path});
  if (partial_files.size() == 1) replace_handler(SIG_DFL, remove_partial_files);
}

void unlist_partial_file(const std::string& path) {
  const ListLock lock;
  std::erase_if(partial_files, [&](const PartialFile& file) { return file.path == path; });
  if (partial_files.empty()) replace_handler(remove_partial_files, SIG_DFL);
}

}  // namespace tapline
