#pragma once

#include <functional>
#include <map>
#include <string>
#include <systemc>
#include <vector>

#include "modules/core/behaviour.hpp"
#include "modules/kernel/channel.hpp"

namespace tapline {

/// What the module at a system's terminals shares with the host.
struct HostControl {
  std::function<void()> fit{};   ///< `System::fit`
  bool ignores_outputs = false;  ///< It will not look at the outputs of this step.
};

/// What a module is built from. It lasts only as long as the module's constructor runs.
struct Wiring {
  Setup setup;
  Clock& clock;
  std::size_t number;  ///< The module's position in the netlist.
  Sleeper& sleeper;    ///< Woken on each edge where data crosses one of its channels.
  std::map<std::string, std::vector<ChannelBase*>> channels;
  HostControl* host = nullptr;  ///< Only for the terminals.

  template <typename Data>
  Channel<Data>& channel(const std::string& port, std::size_t element) const {
    return dynamic_cast<Channel<Data>&>(*channels.at(port).at(element));
  }
};

/// The receiving end of a channel. From `accept` on, ask `received` on every edge on which the module runs.
template <typename Data>
class Input : public sc_core::sc_port<Channel<Data>> {
 public:
  Input(const Wiring& wiring, const std::string& port, std::size_t element = 0)
      : sc_core::sc_port<Channel<Data>>((element == 0 ? port : port + std::to_string(element)).c_str()),
        channel_(wiring.channel<Data>(port, element)),
        clock_(wiring.clock) {
    this->bind(channel_);
    channel_.add_sink(wiring.sleeper);
    channel_.add_copy(value_);
  }

  /// Raises `ready` for one value. `fixate` tells a network to offer no more of its set after that one.
  void accept(bool fixate = false) {
    if (!waiting_) channel_.raise_ready(fixate);
    waiting_ = true;
    holds_value_ = false;
    since_ = clock_.now();
  }

  /// Whether a value has crossed since `accept`.
  bool received() {
    if (waiting_ && channel_.crossing() && clock_.now() > since_) {
      value_ = channel_.read();
      waiting_ = false;
      holds_value_ = true;
      channel_.lower_ready();
    }
    return holds_value_;
  }

  const Data& value() const { return value_; }

 private:
  Channel<Data>& channel_;
  const Clock& clock_;
  Cycles since_;
  bool waiting_ = false;
  bool holds_value_ = false;
  Data value_;
};

/// The driving end of a channel. From `offer` on, ask `taken` on every edge on which the module runs.
template <typename Data>
class Output : public sc_core::sc_port<Channel<Data>> {
 public:
  Output(const Wiring& wiring, const std::string& port)
      : sc_core::sc_port<Channel<Data>>(port.c_str()),
        channel_(wiring.channel<Data>(port, 0)),
        clock_(wiring.clock) {
    this->bind(channel_);
    channel_.add_driver(wiring.sleeper);
  }

  /// Raises `valid` for one value.
  void offer(const Data& data) {
    channel_.write(data);
    channel_.set_valid(true);
    waiting_ = true;
    since_ = clock_.now();
  }

  /// Whether the latest offer has crossed. It is true before the first.
  bool taken() {
    if (waiting_ && channel_.crossing() && clock_.now() > since_) {
      waiting_ = false;
      channel_.set_valid(false);
    }
    return !waiting_;
  }

  /// On the edge where an association is taken: whether the consumer wants no more.
  bool fixated() const { return channel_.fixated(); }

 private:
  Channel<Data>& channel_;
  const Clock& clock_;
  Cycles since_;
  bool waiting_ = false;
};

/// `&&` without the short cut, since `received` and `taken` must each be called on every edge.
template <typename... Flags>
bool all_of(Flags... flags) {
  return (flags && ...);
}

}  // namespace tapline
