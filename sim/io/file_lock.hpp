#pragma once

#include <functional>
#include <string>

namespace tapline {

/// Takes turns with other processes at a file that each reads and then replaces with an AtomicFile.
class FileLock {
 public:
  /// Calls `on_wait` once if another process has the turn. Holds nothing if there is no regular file to
  /// write.
  FileLock(const std::string& path, const std::function<void()>& on_wait);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  /// Whether the file system has no locks, as on some clusters.
  bool is_unsupported() const { return unsupported_; }

 private:
  int file_ = -1;
  bool unsupported_ = false;
};

}  // namespace tapline
