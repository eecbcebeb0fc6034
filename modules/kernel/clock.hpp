#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <queue>
#include <systemc>
#include <utility>
#include <vector>

#include "modules/core/observer.hpp"

namespace tapline {

class ChannelBase;
class Module;

/// How the clock wakes one module. A plain `sc_module` listens to `clk` instead, and leaves `module` null.
struct Sleeper {
  sc_core::sc_event event;  ///< The module's process is sensitive to this.
  Module* module = nullptr;
  bool due = false;  ///< It is listed to run on this edge.
};

struct ClockOptions {
  /// With 0, edges take delta cycles and no SystemC time. The owner then accounts for time by counting
  /// cycles.
  Picoseconds period{1000};
  std::vector<Observer*> observers{};
  bool every_edge = false;  ///< Wake every module on every edge.
  /// While `clk` toggles: hold after this many cycles without work or a transfer. None: never.
  std::optional<Cycles> patience{};
  /// Use the period only if something listens to `clk`, and otherwise 0, which is faster.
  bool period_is_for_listeners = false;
};

/// A system's clock. It wakes each module on the edges where that module has work, and skips the edges where
/// none has, unless something listens to `clk`. Unless it is gated, rising edge n comes at n periods.
class Clock final : public sc_core::sc_module {
 public:
  static constexpr Cycles never{~std::uint64_t{0}};

  Clock(const sc_core::sc_module_name& name, ClockOptions options);

  /// `clk`, for a plain clocked module. Asking for it makes it toggle.
  const sc_core::sc_signal<bool>& signal();
  /// The latest rising edge.
  Cycles now() const { return now_; }
  bool every_edge() const { return options_.every_edge; }
  const std::vector<Observer*>& observers() const { return options_.observers; }

  void wake_at(Cycles edge, Sleeper& sleeper) {
    alarms_.push({edge, &sleeper});
    note_write();
  }
  /// Has the channel checked for a transfer once this edge's writes are done.
  void watch(ChannelBase& channel) {
    watched_.push_back(&channel);
    note_write();
  }

  /// From now on the clock runs only between `resume` and `hold`, and causes no events otherwise. It also
  /// holds when no module has work left. `on_hold` is called from a process, once the last edge is complete.
  void gate(std::function<void()> on_hold);
  /// Goes on as if the latest edge had just happened.
  void resume();
  /// Makes this edge the last one for now. Call it from a module.
  void hold();
  bool is_held() const { return held_; }

  /// Runs `work`. If it throws, holds the clock for good and keeps the exception, which SystemC would turn
  /// into text.
  template <typename Work>
  void guard(Work work) {
    try {
      work();
    } catch (...) {
      fail();
    }
  }
  /// Throws what `guard` caught, if anything.
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct Alarm {
    Cycles edge;
    Sleeper* sleeper;

    bool operator<(const Alarm& other) const { return edge > other.edge; }
  };

  void on_timer();
  void after_writes();
  void note_write() {
    if (listens_for_writes_) written_.notify(sc_core::SC_ZERO_TIME);
  }
  void fail();

  void run_edge();
  void toggle();
  void rise();
  void mark_due(Sleeper& sleeper) {
    if (sleeper.module != nullptr && !std::exchange(sleeper.due, true)) due_.push_back(&sleeper);
  }
  void check_channels();
  bool may_go_straight_on() const;
  void request_updates();
  // `late` is the time since the latest edge.
  void go_on(std::uint64_t late);
  void schedule(std::uint64_t late);

  ClockOptions options_;
  std::uint64_t period_;  ///< In units of SystemC's time resolution.
  sc_core::sc_time one_period_;
  Cycles last_edge_;  ///< The last that SystemC's time can reach.
  sc_core::sc_signal<bool> clk_{"clk"};
  sc_core::sc_event timer_;
  sc_core::sc_event written_;  ///< Runs `after_writes`.
  bool toggles_ = false;
  bool started_ = false;
  bool held_ = false;
  bool listens_for_writes_ = false;  ///< It skips edges, so another process's write must wake it.
  std::function<void()> on_hold_;    ///< Set if it is gated.
  Cycles now_;
  Cycles next_ = never;
  Cycles last_activity_;
  std::priority_queue<Alarm> alarms_;
  std::vector<ChannelBase*> watched_;
  std::vector<Sleeper*> due_;
  std::exception_ptr failure_;
};

}  // namespace tapline
