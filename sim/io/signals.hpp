#pragma once

#include <chrono>
#include <csignal>

namespace tapline {

/// While it lives, every signal waits, so that a few quick steps are all taken.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

 private:
  sigset_t before_{};
};

/// Holds back Ctrl-C, `kill` and a hang-up while it lives, so that a sweep can stop in good order.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals() { release(); }

  /// Sleeps until a child ends, one of them comes or the time is up. Returns whether one has ever come.
  bool wait(std::chrono::milliseconds longest);
  bool received() const { return received_ != 0; }
  /// Lets them act again.
  void release() const;
  /// If one has come, dies of it, which is how a shell knows to stop its loop too.
  void pass_on() const;

 private:
  sigset_t held_{};
  sigset_t before_{};
  int received_ = 0;
};

}  // namespace tapline
