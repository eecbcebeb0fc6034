#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "modules/core/heartbeat.hpp"
#include "modules/core/units.hpp"

namespace sc_core {
class sc_simcontext;  // NOLINT(readability-identifier-naming): SystemC's name
}

namespace tapline {

/// A SystemC kernel of one's own, so that a process can hold many simulations, beside any of the program's.
/// SystemC keeps the current kernel in global variables, so kernels take turns. This goes beyond IEEE 1666,
/// and needs Accellera's implementation. Before SystemC 3, a kernel that has an `SC_THREAD` throws if it is
/// run from another kernel's.
class Kernel {
 public:
  /// Its time resolution suits a clock of this period.
  explicit Kernel(Picoseconds period);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  /// Destroy its modules first.
  ~Kernel();

  /// Makes the kernel current, after any other thread's turn. Build, run and destroy its modules only while
  /// one of these exists.
  class Turn final : public HeartbeatListener {
   public:
    /// At the first `heartbeat`, and every few milliseconds after it, the turn pauses for waiting threads and
    /// calls `on_pause`. That runs with no lock held, so it may wait for other locks. It may also throw.
    explicit Turn(Kernel& kernel, std::function<void()> on_pause = {});
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    struct Globals;

    void beat() override;
    void enter();
    void leave();

    Kernel& kernel_;
    std::function<void()> on_pause_;
    std::unique_ptr<Globals> before_;
    std::chrono::steady_clock::time_point next_pause_;
    unsigned beats_per_reading_ = 1;  ///< Of the host's clock, which costs a tenth of a short step.
    unsigned beats_left_ = 1;
  };

 private:
  class ThreadGuard;

  sc_core::sc_simcontext* context_ = nullptr;
  std::unique_ptr<ThreadGuard> guard_;
};

}  // namespace tapline
