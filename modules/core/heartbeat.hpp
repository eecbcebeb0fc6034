#pragma once

namespace tapline {

/// Whatever watches over long work on a thread, to show progress, let other threads run or stop the work.
class HeartbeatListener {
 public:
  virtual void beat() = 0;

  /// This thread's, or null.
  static inline thread_local HeartbeatListener* current = nullptr;

 protected:
  ~HeartbeatListener() = default;
};

/// Call this often from any part of a step that may take the host more than a few milliseconds. It costs a
/// few nanoseconds. It throws if the user has stopped the work, and the system is then not used again.
inline void heartbeat() {
  if (HeartbeatListener::current != nullptr) HeartbeatListener::current->beat();
}

}  // namespace tapline
