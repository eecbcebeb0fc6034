#include "sim/io/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <thread>
#include <utility>

namespace tapline {
namespace {

bool is_open_as(const std::string& path, int file) {
  struct stat named{};
  struct stat opened{};
  return ::stat(path.c_str(), &named) == 0 && ::fstat(file, &opened) == 0 && named.st_dev == opened.st_dev &&
         named.st_ino == opened.st_ino;
}

}  // namespace

FileLock::FileLock(const std::string& path, const std::function<void()>& while_waiting) {
  for (struct stat status{}; ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);) {
    // NFS locks only a file that is open for writing.
    file_ = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (file_ < 0) return;
    const bool locked = ::flock(file_, LOCK_EX | LOCK_NB) == 0;
    unsupported_ = !locked && errno != EWOULDBLOCK;
    // The last holder has probably put a new file under the name, and the lock must be on that one.
    if (unsupported_ || (locked && is_open_as(path, file_))) return;
    ::close(std::exchange(file_, -1));
    if (locked) continue;
    while_waiting();
    std::this_thread::sleep_for(std::chrono::milliseconds{50});
  }
}

FileLock::~FileLock() {
  if (file_ >= 0) ::close(file_);
}

}  // namespace tapline
