#pragma once

#include <systemc>
#include <vector>

#include "modules/kernel/clock.hpp"

namespace tapline {

/// Several sinks drive `ready`, and the test bench writes between runs of the kernel.
template <typename Value>
using Wire = sc_core::sc_signal<Value, sc_core::SC_UNCHECKED_WRITERS>;

/// The control wires of a valid/ready channel. Modules use it through `Input` and `Output`.
class ChannelBase : public sc_core::sc_channel, public sc_core::sc_interface {
 public:
  ChannelBase(const sc_core::sc_module_name& name, Clock& clock)
      : sc_core::sc_channel(name), clock_(clock), observed_(!clock.observers().empty()) {}

  void add_driver(Sleeper& sleeper) { ends_.push_back(&sleeper); }
  void add_sink(Sleeper& sleeper) {
    ends_.push_back(&sleeper);
    ++unready_sinks_;
  }

  /// Whether data crosses on this edge.
  bool crossing() const { return crosses(control_.read()); }
  bool fixated() const { return (control_.read() & fixate_bit) != 0; }

  void set_valid(bool valid) { set(valid_bit, valid ? valid_bit : 0); }
  /// Only an answer's one sink may fixate.
  void raise_ready(bool fixate) {
    if (--unready_sinks_ == 0) set(ready_bit | fixate_bit, ready_bit | (fixate ? fixate_bit : 0));
  }
  void lower_ready() {
    if (unready_sinks_++ == 0) set(ready_bit, 0);
  }

  // For the clock.
  const std::vector<Sleeper*>& ends() const { return ends_; }
  bool keep_watching() { return watched_ = crosses(next_); }
  virtual void report_wires(Observer& observer, Cycles edge) const = 0;
  virtual void report_transfer(Observer& observer, Cycles edge) const = 0;

 protected:
  Handshake next() const {
    return {(next_ & valid_bit) != 0, (next_ & ready_bit) != 0, (next_ & fixate_bit) != 0};
  }

 private:
  // The three wires are bits of one signal, since they mostly change together.
  static constexpr unsigned valid_bit = 1;
  static constexpr unsigned ready_bit = 2;
  static constexpr unsigned fixate_bit = 4;

  static bool crosses(unsigned control) { return (~control & (valid_bit | ready_bit)) == 0; }

  void start_of_simulation() override {
    if (unready_sinks_ == 0) set(ready_bit, ready_bit);
  }
  void set(unsigned bits, unsigned values) {
    next_ = (next_ & ~bits) | values;
    control_.write(next_);
    if (watched_) {
      clock_.replan();
    } else if (observed_ || crosses(next_)) {
      watched_ = true;
      clock_.watch(*this);
    }
  }

  Clock& clock_;
  unsigned next_ = 0;  ///< What the wires will hold after this edge.
  bool observed_;
  bool watched_ = false;
  std::size_t unready_sinks_ = 0;
  std::vector<Sleeper*> ends_;
  Wire<unsigned> control_{"control"};
};

/// A channel of Tokens or Answers.
template <typename Data>
class Channel final : public ChannelBase {
 public:
  Channel(const sc_core::sc_module_name& name, Clock& clock, std::size_t number)
      : ChannelBase(name, clock), number_(number) {}

  const Data& read() const { return data_.read(); }
  void write(const Data& data) {
    written_ = data;
    data_.write(data);
  }

  void report_wires(Observer& observer, Cycles edge) const override {
    observer.wires(edge, number_, next(), written_);
  }
  void report_transfer(Observer& observer, Cycles edge) const override {
    observer.transfer(edge, number_, read());
  }

 private:
  std::size_t number_;
  Data written_;  ///< What the wire will hold after this edge.
  Wire<Data> data_{"data"};
};

}  // namespace tapline
