#pragma once

#include <algorithm>
#include <systemc>
#include <tlm>

#include "modules/core/units.hpp"

namespace tapline {

/// Numbers the rising edges of a clock that is known only by its period, and converts between edges and
/// SystemC time. Work is planned in edges, so a change of period moves all of it at once.
class EdgeCounter {
 public:
  static constexpr Cycles never{~std::uint64_t{0}};

  /// A period of 0 stops the clock. The next edge comes a whole period after a change. Returns whether it is
  /// one.
  bool set_period(const sc_core::sc_time& period) {
    if (period.value() == period_) return false;
    base_edge_ = latest();
    base_time_ = now();
    period_ = period.value();
    return true;
  }
  bool runs() const { return period_ > 0; }

  Cycles latest() const { return base_edge_ + Cycles{runs() ? (now() - base_time_) / period_ : 0}; }
  /// The first edge that is not earlier than `delay` from now. The clock must run.
  Cycles first_from(const sc_core::sc_time& delay) const {
    return base_edge_ + Cycles{ceil_div(now() + delay.value() - base_time_, period_)};
  }
  /// It is 0 for a past edge. The clock must run.
  sc_core::sc_time time_until(Cycles edge) const {
    if (edge <= latest()) return sc_core::SC_ZERO_TIME;
    const std::uint64_t periods = std::min((edge - base_edge_).count, (never.count - base_time_) / period_);
    return sc_core::sc_time::from_value(base_time_ + periods * period_ - now());
  }

  /// Whether a process may run ahead to this edge without waiting: it lies within the global quantum.
  bool is_within_quantum(Cycles edge) const {
    return runs() ? time_until(edge) <= tlm::tlm_global_quantum::instance().get() : edge <= base_edge_;
  }
  /// Waits for the edge or the event, whichever comes first. The event must fire when the period changes.
  void wait_for(Cycles edge, const sc_core::sc_event& event) const {
    runs() ? sc_core::wait(time_until(edge), event) : sc_core::wait(event);
  }

 private:
  static std::uint64_t now() { return sc_core::sc_time_stamp().value(); }

  // Times are in units of SystemC's resolution. The base is the latest change of period.
  std::uint64_t period_ = 0;
  std::uint64_t base_time_ = 0;
  Cycles base_edge_;
};

}  // namespace tapline
