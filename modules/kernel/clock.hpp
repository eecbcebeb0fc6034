#pragma once

#include <exception>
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
  sc_core::sc_event event;  ///< Its process is sensitive to this.
  Module* module = nullptr;
  bool due = false;
};

struct ClockOptions {
  Picoseconds period{1000};
  std::vector<Observer*> observers{};
  bool every_edge = false;  ///< Wake every module on every edge.
  /// While `clk` toggles: stop after this many cycles without work or a transfer. None: never stop.
  std::optional<Cycles> patience{};
};

/// The netlist's one clock. It wakes each module on the edges where that module has work, and skips the edges
/// where none has, unless something listens to `clk`. Rising edge n is at n periods.
class Clock final : public sc_core::sc_module {
 public:
  Clock(const sc_core::sc_module_name& name, ClockOptions options);

  /// `clk`, for a plain clocked module. Asking for it makes it toggle.
  const sc_core::sc_signal<bool>& signal();
  /// The latest rising edge.
  Cycles now() const { return now_; }
  bool every_edge() const { return options_.every_edge; }
  const std::vector<Observer*>& observers() const { return options_.observers; }

  void wake_at(Cycles edge, Sleeper& sleeper) {
    alarms_.push({edge, &sleeper});
    replan();
  }
  /// Has the channel looked at once this edge's writes are done.
  void watch(ChannelBase& channel) {
    watched_.push_back(&channel);
    replan();
  }
  void replan() {
    if (!running_modules_) planner_.request_update();
  }

  /// Runs `work`. If it throws, pauses the simulation and keeps the exception, which SystemC would turn into
  /// text.
  template <typename Work>
  void guard(Work work) {
    try {
      work();
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
      sc_core::sc_pause();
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

  /// Plans in the update phase, when every process has had its say.
  struct Planner final : sc_core::sc_prim_channel {
    explicit Planner(Clock& owner) : sc_core::sc_prim_channel("planner"), clock(owner) {}
    void update() override;
    using sc_core::sc_prim_channel::request_update;

    Clock& clock;
  };

  void on_time();
  void run_edge();
  void toggle();
  void rise();
  void mark_due(Sleeper& sleeper) {
    if (sleeper.module != nullptr && !std::exchange(sleeper.due, true)) due_.push_back(&sleeper);
  }
  void plan();
  void arm(Cycles edge);

  static constexpr Cycles never{~std::uint64_t{0}};

  ClockOptions options_;
  std::uint64_t period_;  ///< In units of SystemC's time resolution.
  sc_core::sc_time one_period_;
  Cycles last_edge_;  ///< The last that SystemC's time can reach.
  sc_core::sc_signal<bool> clk_{"clk"};
  bool toggles_ = false;
  bool running_modules_ = false;  ///< The clock then plans as soon as they are done.
  sc_core::sc_event timer_;
  Cycles now_;
  Cycles next_;
  Cycles last_activity_;
  std::priority_queue<Alarm> alarms_;
  std::vector<ChannelBase*> watched_;
  std::vector<Sleeper*> due_;
  Planner planner_{*this};
  std::exception_ptr failure_;
};

}  // namespace tapline
