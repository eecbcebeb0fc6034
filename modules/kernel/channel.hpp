#pragma once

#include <systemc>
#include <vector>

#include "modules/kernel/clock.hpp"

namespace tapline {

/// The control wires of a valid/ready channel. Modules use it through `Input` and `Output`.
///
/// As in an `sc_signal`, what is written becomes readable only after an update. The wires are read only to
/// see a transfer, so the clock updates a channel only before one.
class ChannelBase : public sc_core::sc_prim_channel, public sc_core::sc_interface {
 public:
  ChannelBase(const char* name, Clock& clock)
      : sc_core::sc_prim_channel(name), clock_(clock), observed_(!clock.observers().empty()) {}

  void add_driver(Sleeper& sleeper) { ends_.push_back(&sleeper); }
  void add_sink(Sleeper& sleeper) {
    ends_.push_back(&sleeper);
    ++unready_sinks_;
  }

  /// Whether data crosses on this edge.
  bool crossing() const { return transfer_edge_ == clock_.now(); }
  /// Valid while it is crossing.
  bool fixated() const { return (control_ & fixate_bit) != 0; }

  void set_valid(bool valid) { set(valid_bit, valid ? valid_bit : 0); }
  /// Only an answer's one sink may fixate.
  void raise_ready(bool fixate) {
    if (--unready_sinks_ == 0) set(ready_bit | fixate_bit, ready_bit | (fixate ? fixate_bit : 0));
  }
  void lower_ready() {
    if (unready_sinks_++ == 0) set(ready_bit, 0);
  }

  /// Adds the frames on its wires, and those that its sinks last received.
  virtual void list_frames(HeldFrames& held) const = 0;

  // For the clock.
  const std::vector<Sleeper*>& ends() const { return ends_; }
  /// Call it when an edge's writes are done. Returns whether data will cross on the next edge.
  bool prepare_transfer() {
    watched_ = crosses(next_);
    if (!watched_) return false;
    next_transfer_edge_ = clock_.now() + Cycles{1};
    return true;
  }
  void update() override {
    control_ = next_;
    transfer_edge_ = next_transfer_edge_;
  }
  virtual void report_wires(Observer& observer, Cycles edge) const = 0;
  virtual void report_transfer(Observer& observer, Cycles edge) const = 0;

 protected:
  bool is_due_to_cross() const { return next_transfer_edge_ == clock_.now(); }
  Handshake next() const {
    return {(next_ & valid_bit) != 0, (next_ & ready_bit) != 0, (next_ & fixate_bit) != 0};
  }

 private:
  static constexpr unsigned valid_bit = 1;
  static constexpr unsigned ready_bit = 2;
  static constexpr unsigned fixate_bit = 4;

  static bool crosses(unsigned control) { return (~control & (valid_bit | ready_bit)) == 0; }

  void start_of_simulation() override {
    if (unready_sinks_ == 0) set(ready_bit, ready_bit);
  }
  void set(unsigned bits, unsigned values) {
    next_ = (next_ & ~bits) | values;
    if (!watched_ && (observed_ || crosses(next_))) {
      watched_ = true;
      clock_.watch(*this);
    }
  }

  Clock& clock_;
  unsigned control_ = 0;
  unsigned next_ = 0;  ///< What the wires will hold after this edge.
  Cycles transfer_edge_ = Clock::never;
  Cycles next_transfer_edge_ = Clock::never;
  bool observed_;
  bool watched_ = false;
  std::size_t unready_sinks_ = 0;
  std::vector<Sleeper*> ends_;
};

/// A channel of Tokens or Answers.
template <typename Data>
class Channel final : public ChannelBase {
 public:
  Channel(const char* name, Clock& clock, std::size_t number) : ChannelBase(name, clock), number_(number) {}

  /// Valid while it is crossing.
  const Data& read() const { return data_; }
  void write(const Data& data) { written_ = data; }

  /// `received` is where a sink keeps its copy of the last value.
  void add_copy(const Data& received) { copies_.push_back(&received); }
  void list_frames(HeldFrames& held) const override {
    held.add(data_.frame);
    held.add(written_.frame);
    for (const Data* copy : copies_) held.add(copy->frame);
  }

  void report_wires(Observer& observer, Cycles edge) const override {
    observer.wires(edge, number_, next(), written_);
  }
  void report_transfer(Observer& observer, Cycles edge) const override {
    if (is_due_to_cross()) observer.transfer(edge, number_, written_);
  }
  void update() override {
    ChannelBase::update();
    data_ = written_;
  }

 private:
  std::size_t number_;
  Data data_;
  Data written_;  ///< What the wires will hold after this edge.
  std::vector<const Data*> copies_;
};

}  // namespace tapline
