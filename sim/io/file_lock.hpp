#pragma once

#include <functional>
#include <string>

namespace tapline {

/// Takes turns with other processes at a file that each reads and then replaces with an AtomicFile.
class FileLock {
 public:
  /// Calls `while_waiting` again and again while another process has the turn; it may throw to give up. Holds
  /// nothing if there is no regular file to write.
  FileLock(const std::string& path, const std::function<void()>& while_waiting);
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
