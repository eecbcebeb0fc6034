#include "modules/kernel/clock.hpp"

#include <stdexcept>
#include <utility>

#include "modules/kernel/module.hpp"

namespace tapline {

Clock::Clock(const sc_core::sc_module_name& name, ClockOptions options)
    : sc_core::sc_module(name),
      options_(std::move(options)),
      period_(sc_core::sc_time(static_cast<double>(options_.period.count), sc_core::SC_PS).value()),
      one_period_(sc_core::sc_time::from_value(period_)),
      last_edge_(never.count / std::max<std::uint64_t>(period_, 1) - 1) {
  if (period_ < 2 && options_.period > Picoseconds{0})
    throw std::logic_error("the clock's period needs a finer SystemC time resolution");
  SC_HAS_PROCESS(Clock);
  SC_METHOD(on_timer);
  sensitive << timer_;
  dont_initialize();
  SC_METHOD(after_writes);
  sensitive << written_;
}

const sc_core::sc_signal<bool>& Clock::signal() {
  if (!std::exchange(toggles_, true)) next_ = Cycles{0};
  return clk_;
}

void Clock::gate(std::function<void()> on_hold) {
  on_hold_ = std::move(on_hold);
  held_ = true;
}

void Clock::resume() {
  rethrow();
  held_ = false;
  last_activity_ = now_;
  if (started_) go_on(0);
}

void Clock::hold() {
  held_ = true;
  if (!toggles_) return;
  // Other modules may not have run on this edge yet.
  timer_.cancel();
  written_.notify(sc_core::SC_ZERO_TIME);
}

void Clock::fail() {
  if (!failure_) failure_ = std::current_exception();
  held_ = true;
  timer_.cancel();
  if (on_hold_) on_hold_();
}

void Clock::on_timer() {
  if (!held_) guard([this] { toggles_ ? toggle() : run_edge(); });
}

/// Runs when the simulation starts, and one delta cycle after writes that `run_edge` did not make.
void Clock::after_writes() {
  const bool starts = !std::exchange(started_, true);
  if (starts && options_.period_is_for_listeners && !toggles_) {
    period_ = 0;
    one_period_ = sc_core::SC_ZERO_TIME;
    last_edge_ = never;
  }
  if (failure_ || (starts && held_)) return;
  guard([this] {
    if (held_) {
      check_channels();
      request_updates();
      if (on_hold_) on_hold_();
    } else if (period_ == 0) {
      go_on(0);
    } else {
      // A write between edges belongs to the latest edge, even if that one was skipped.
      const std::uint64_t time = sc_core::sc_time_stamp().value();
      if (Cycles{time / period_} < next_) now_ = Cycles{time / period_};
      go_on(time - now_.count * period_);
    }
  });
}

/// With no listener on `clk`, modules can run at once, which saves a trip through SystemC's scheduler.
void Clock::run_edge() {
  listens_for_writes_ = false;
  for (;;) {
    rise();
    for (Sleeper* sleeper : due_) {
      sleeper->due = false;
      sleeper->module->run();
    }
    due_.clear();
    check_channels();
    if (!may_go_straight_on()) break;
    for (ChannelBase* channel : watched_) channel->update();
    next_ = watched_.empty() ? alarms_.top().edge : now_ + Cycles{1};
  }
  request_updates();
  if (!held_) schedule(0);
  if (held_ && on_hold_) on_hold_();
}

/// With no time to pass, the next edge need not wait for SystemC's scheduler. Data may cross at once only
/// if no other process could see the difference, and the clock will hold in the end, to let others run.
inline bool Clock::may_go_straight_on() const {
  if (period_ > 0 || held_) return false;
  if (watched_.empty()) return !alarms_.empty();
  return on_hold_ && !sc_core::sc_pending_activity_at_current_time(simcontext());
}

inline void Clock::request_updates() {
  for (ChannelBase* channel : watched_) channel->request_update();
}

/// Modules must run in the same delta cycle as the listeners, which would otherwise see their writes a cycle
/// early.
void Clock::toggle() {
  const bool rising = !clk_.read();
  clk_.write(rising);
  timer_.notify(sc_core::sc_time::from_value(rising ? period_ / 2 : period_ - period_ / 2));
  if (!rising) return;
  check_channels();
  request_updates();
  rise();
  for (Sleeper* sleeper : due_) {
    sleeper->due = false;
    sleeper->event.notify(sc_core::SC_ZERO_TIME);
  }
  due_.clear();
  next_ = now_ + Cycles{1};
  if (!alarms_.empty() || !watched_.empty()) last_activity_ = now_;
  if (options_.patience && now_ - last_activity_ > *options_.patience) hold();
}

inline void Clock::rise() {
  now_ = std::exchange(next_, never);
  for (Observer* observer : options_.observers) {
    for (const ChannelBase* channel : watched_) channel->report_transfer(*observer, now_);
  }
  for (const ChannelBase* channel : watched_) {
    for (Sleeper* end : channel->ends()) mark_due(*end);
  }
  for (; !alarms_.empty() && alarms_.top().edge <= now_; alarms_.pop()) mark_due(*alarms_.top().sleeper);
}

/// Reports the wires of the latest edge, and keeps only the channels that transfer on the next.
inline void Clock::check_channels() {
  for (Observer* observer : options_.observers) {
    for (const ChannelBase* channel : watched_) channel->report_wires(*observer, now_);
  }
  auto kept = watched_.begin();
  for (ChannelBase* channel : watched_) {
    if (channel->prepare_transfer()) *kept++ = channel;
  }
  watched_.erase(kept, watched_.end());
}

void Clock::go_on(std::uint64_t late) {
  if (toggles_) {
    timer_.notify(sc_core::sc_time::from_value(next_ == Cycles{0} ? 0 : period_ / 2));
    return;
  }
  check_channels();
  request_updates();
  schedule(late);
}

inline void Clock::schedule(std::uint64_t late) {
  listens_for_writes_ = !on_hold_;
  if (watched_.empty() && alarms_.empty()) {
    held_ = on_hold_ != nullptr;
    return;
  }
  const Cycles edge = watched_.empty() ? alarms_.top().edge : now_ + Cycles{1};
  if (edge >= next_) return;
  if (edge > last_edge_) throw std::overflow_error("the run outlasts SystemC's 64-bit time");
  next_ = edge;
  const std::uint64_t delay = (edge - now_).count * period_ - late;
  timer_.notify(delay == period_ ? one_period_ : sc_core::sc_time::from_value(delay));
}

}  // namespace tapline
