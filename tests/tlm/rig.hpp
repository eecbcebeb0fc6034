#pragma once

#include <gtest/gtest.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <bit>
#include <functional>
#include <vector>

#include "sim/tlm/device.hpp"

namespace tapline::testing {

using Bytes = std::vector<std::uint8_t>;

inline sc_core::sc_time ns(double count) { return {count, sc_core::SC_NS}; }

/// A device with its signals, and threads of the test's own as its initiators. Addresses and bits are written
/// out as docs/tlm.md gives them.
class DeviceRig final : public sc_core::sc_module {
 public:
  /// One initiator. It keeps its local time within the global quantum.
  class Port {
   public:
    explicit Port(DeviceRig& rig) : rig_(rig) {}

    tlm::tlm_response_status transfer(tlm::tlm_command command, std::uint64_t address,
                                      std::span<std::uint8_t> data,
                                      const std::function<void(tlm::tlm_generic_payload&)>& alter = {}) {
      tlm::tlm_generic_payload payload;
      payload.set_command(command);
      payload.set_address(address);
      payload.set_data_ptr(data.data());
      payload.set_data_length(static_cast<unsigned>(data.size()));
      payload.set_streaming_width(std::min(payload.get_data_length(), 128U));
      if (alter) alter(payload);
      rig_.socket->b_transport(payload, delay_);
      EXPECT_FALSE(payload.is_dmi_allowed());
      if (delay_ >= tlm::tlm_global_quantum::instance().get()) sync();
      return payload.get_response_status();
    }

    template <typename Value = std::uint32_t>
    Value read(std::uint64_t address) {
      std::array<std::uint8_t, sizeof(Value)> bytes{};
      EXPECT_EQ(transfer(tlm::TLM_READ_COMMAND, address, bytes), tlm::TLM_OK_RESPONSE);
      return std::bit_cast<Value>(bytes);
    }
    void write(std::uint64_t address, std::uint32_t value) {
      auto bytes = std::bit_cast<std::array<std::uint8_t, 4>>(value);
      EXPECT_EQ(transfer(tlm::TLM_WRITE_COMMAND, address, bytes), tlm::TLM_OK_RESPONSE);
    }
    void send(Bytes bytes) {
      EXPECT_EQ(transfer(tlm::TLM_WRITE_COMMAND, 0x1000, bytes), tlm::TLM_OK_RESPONSE);
    }
    Bytes receive(std::size_t count) {
      Bytes bytes(count);
      EXPECT_EQ(transfer(tlm::TLM_READ_COMMAND, 0x2000, bytes), tlm::TLM_OK_RESPONSE);
      return bytes;
    }

    void sync() { sc_core::wait(std::exchange(delay_, sc_core::SC_ZERO_TIME)); }
    sc_core::sc_time local_time() const { return sc_core::sc_time_stamp() + delay_; }

   private:
    DeviceRig& rig_;
    sc_core::sc_time delay_;
  };

  DeviceRig(const sc_core::sc_module_name& name, const Experiment& experiment, DeviceOptions options = {},
            const sc_core::sc_time& first_period = ns(10))
      : sc_core::sc_module(name), period("period", first_period), device("device", experiment, options) {
    socket.bind(device.socket);
    device.clock(period);
    device.reset(reset);
    device.interrupt(interrupt);
  }
  DeviceRig(const DeviceRig&) = delete;
  DeviceRig& operator=(const DeviceRig&) = delete;
  ~DeviceRig() override {
    EXPECT_EQ(unfinished_, 0) << "an initiator of " << name() << " did not reach its end";
  }

  void start(std::function<void(Port&)> program) {
    ++unfinished_;
    sc_core::sc_spawn([this, program = std::move(program)] {
      Port port(*this);
      program(port);
      --unfinished_;
    });
  }

  tlm_utils::simple_initiator_socket<DeviceRig> socket{"socket"};
  sc_core::sc_signal<sc_core::sc_time, sc_core::SC_MANY_WRITERS> period;
  sc_core::sc_signal<bool, sc_core::SC_MANY_WRITERS> reset{"reset"};
  sc_core::sc_signal<bool> interrupt{"interrupt"};
  Device<> device;

 private:
  int unfinished_ = 0;
};

}  // namespace tapline::testing
