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

  void add_driver(sc_core::sc_event& wake) { ends_.push_back(&wake); }
  void add_sink(sc_core::sc_event& wake) {
    ends_.push_back(&wake);
    ++unready_sinks_;
  }

  /// Whether data crosses on this edge.
  bool crossing() const { return valid_.read() && ready_.read(); }
  bool fixated() const { return fixate_.read(); }

  void set_valid(bool valid) {
    valid_.write(next_.valid = valid);
    changed();
  }
  void raise_ready(bool fixate) {
    if (fixate != next_.fixate) fixate_.write(next_.fixate = fixate);
    if (--unready_sinks_ == 0) set_ready(true);
  }
  void lower_ready() {
    if (unready_sinks_++ == 0) set_ready(false);
  }

  // For the clock.
  const std::vector<sc_core::sc_event*>& ends() const { return ends_; }
  bool keep_watching() { return watched_ = next_.valid && next_.ready; }
  virtual void report_wires(Observer& observer, Cycles edge) const = 0;
  virtual void report_transfer(Observer& observer, Cycles edge) const = 0;

 protected:
  Handshake next() const { return next_; }

 private:
  void start_of_simulation() override {
    if (unready_sinks_ == 0) set_ready(true);
  }
  void set_ready(bool ready) {
    ready_.write(next_.ready = ready);
    changed();
  }
  void changed() {
    if (watched_) {
      clock_.replan();
    } else if (observed_ || (next_.valid && next_.ready)) {
      watched_ = true;
      clock_.watch(*this);
    }
  }

  Clock& clock_;
  Handshake next_;  ///< What the wires will hold after this edge.
  bool observed_;
  bool watched_ = false;
  std::size_t unready_sinks_ = 0;
  std::vector<sc_core::sc_event*> ends_;
  Wire<bool> valid_{"valid"};
  Wire<bool> ready_{"ready"};
  Wire<bool> fixate_{"fixate"};
};

/// A channel of Tokens or Answers.
template <typename Data>
class Channel final : public ChannelBase {
 public:
  Channel(const sc_core::sc_module_name& name, Clock& clock, std::size_t number)
      : ChannelBase(name, clock), number_(number) {}

  const Data& read() const { return data_.read(); }
  void write(const Data& data) { data_.write(written_ = data); }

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
