#include "modules/kernel/clock.hpp"

#include <stdexcept>
#include <utility>

#include "modules/kernel/channel.hpp"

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
  if (!toggles_) {
    guard([this] { rise(); });
    replan();
    return;
  }
  const bool rising = !clk_.read();
  clk_.write(rising);
  timer_.notify(sc_core::sc_time::from_value(rising ? period_ / 2 : period_ - period_ / 2));
  if (!rising) return;
  guard([this] { rise(); });
  next_ = now_ + Cycles{1};
  if (!alarms_.empty() || !watched_.empty()) last_activity_ = now_;
  if (options_.patience && now_ - last_activity_ > *options_.patience) sc_core::sc_pause();
}

void Clock::rise() {
  now_ = std::exchange(next_, never);
  for (ChannelBase* channel : watched_) {
    for (Observer* observer : options_.observers) channel->report_transfer(*observer, now_);
    for (Sleeper* end : channel->ends()) mark_due(*end);
  }
  for (; !alarms_.empty() && alarms_.top().edge <= now_; alarms_.pop()) mark_due(*alarms_.top().sleeper);
  wake_due();
}

void Clock::wake_due() {
  for (Sleeper* sleeper : due_) {
    sleeper->due = false;
    // A module must run in the same delta cycle as those that listen to `clk`, or they would see its writes a
    // cycle early. With no listener it can run at once, which saves a trip through SystemC's scheduler.
    if (!toggles_) {
      sleeper->run();
    } else {
      sleeper->event.notify(sc_core::SC_ZERO_TIME);
    }
  }
  due_.clear();
}

void Clock::Planner::update() {
  clock.guard([this] { clock.plan(); });
}

void Clock::plan() {
  std::erase_if(watched_, [this](ChannelBase* channel) {
    for (Observer* observer : options_.observers) channel->report_wires(*observer, now_);
    return !channel->keep_watching();
  });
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
