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
  if (period_ < 2) throw std::logic_error("the clock's period needs a finer SystemC time resolution");
  SC_HAS_PROCESS(Clock);
  SC_METHOD(on_time);
  sensitive << timer_;
}

const sc_core::sc_signal<bool>& Clock::signal() {
  toggles_ = true;
  return clk_;
}

void Clock::on_time() {
  guard([this] { toggles_ ? toggle() : run_edge(); });
}

/// With no listener on `clk`, modules can run at once, which saves a trip through SystemC's scheduler.
void Clock::run_edge() {
  rise();
  running_modules_ = true;
  for (Sleeper* sleeper : due_) {
    sleeper->due = false;
    sleeper->module->run();
  }
  running_modules_ = false;
  due_.clear();
  plan();
}

/// Modules must run in the same delta cycle as the listeners, which would otherwise see their writes a cycle
/// early.
void Clock::toggle() {
  const bool rising = !clk_.read();
  clk_.write(rising);
  timer_.notify(sc_core::sc_time::from_value(rising ? period_ / 2 : period_ - period_ / 2));
  if (!rising) return;
  rise();
  for (Sleeper* sleeper : due_) {
    sleeper->due = false;
    sleeper->event.notify(sc_core::SC_ZERO_TIME);
  }
  due_.clear();
  next_ = now_ + Cycles{1};
  if (!alarms_.empty() || !watched_.empty()) last_activity_ = now_;
  if (options_.patience && now_ - last_activity_ > *options_.patience) sc_core::sc_pause();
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

void Clock::Planner::update() {
  clock.guard([this] { clock.plan(); });
}

void Clock::plan() {
  for (Observer* observer : options_.observers) {
    for (const ChannelBase* channel : watched_) channel->report_wires(*observer, now_);
  }
  std::erase_if(watched_, [](ChannelBase* channel) { return !channel->keep_watching(); });
  if (toggles_) return;
  if (!watched_.empty()) {
    arm(now_ + Cycles{1});
  } else if (!alarms_.empty()) {
    arm(alarms_.top().edge);
  }
}

void Clock::arm(Cycles edge) {
  if (edge >= next_) return;
  if (edge > last_edge_) throw std::overflow_error("the run outlasts SystemC's 64-bit time");
  next_ = edge;
  const std::uint64_t periods = (edge - now_).count;
  timer_.notify(periods == 1 ? one_period_ : sc_core::sc_time::from_value(period_ * periods));
}

}  // namespace tapline
