#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <memory>
#include <systemc>
#include <tlm>

#include "sim/experiment/experiment.hpp"
#include "sim/tlm/edge_counter.hpp"
#include "sim/tlm/registers.hpp"

namespace tapline {

class StreamEngine;

struct DeviceOptions {
  std::size_t fifo_words = 1024;  ///< The depth of each FIFO.
};

/// All of a `Device` but its socket.
class DeviceBase : public sc_core::sc_module {
 public:
  sc_core::sc_in<sc_core::sc_time> clock{"clock"};  ///< Its period. 0 stops it.
  sc_core::sc_in<bool> reset{"reset"};              ///< Active high, and sampled on rising edges.
  sc_core::sc_out<bool> interrupt{"interrupt"};     ///< A level, active high.

  ~DeviceBase() override;

 protected:
  DeviceBase(const sc_core::sc_module_name& name, Experiment experiment, DeviceOptions options);

  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned int debug_transport(tlm::tlm_generic_payload& payload);

 private:
  void follow_ports();
  void sample_reset();
  void drive_interrupt();
  /// The edges from which the interrupt's sources are raised, in the order of their bits.
  std::array<Cycles, 3> interrupt_edges() const;
  void flush(Cycles edge, bool resets);

  tlm::tlm_response_status check(const tlm::tlm_generic_payload& payload) const;
  // These start on `edge`, and leave it at the edge after the access. They return false if it fails.
  bool access_registers(tlm::tlm_generic_payload& payload, Cycles& edge);
  bool access_fifo(tlm::tlm_generic_payload& payload, Cycles& edge);
  std::uint32_t read_register(std::uint64_t address, Cycles edge) const;
  std::uint32_t status(Cycles edge) const;
  std::uint32_t raised_interrupts(Cycles edge) const;
  void write_register(std::uint64_t address, std::uint32_t value, Cycles edge);

  EdgeCounter edges_;
  std::unique_ptr<StreamEngine> engine_;
  sc_core::sc_event changed_;  ///< Fires when a port changes, and after each transaction.
  sc_core::sc_event reset_edge_;
  sc_core::sc_event interrupt_edge_;
  bool reset_is_high_ = false;
  bool in_reset_ = false;
  Cycles reset_on_;
  std::uint64_t flushes_ = 0;  ///< A transaction that was waiting during one fails.
  std::uint32_t interrupt_enable_ = 0;
  std::uint32_t reply_threshold_ = 1;
};

/// A system behind a TLM-2.0 target socket, loosely timed. docs/tlm.md has its registers.
template <unsigned int bus_bits = 32>
class Device final : public DeviceBase {
 public:
  tlm_utils::simple_target_socket<Device, bus_bits> socket{"socket"};

  /// It takes the experiment's design, seed, widths and saved memory, and does not run its script. The
  /// registry of the experiment's kinds must outlive the device. Throws InputError.
  Device(const sc_core::sc_module_name& name, Experiment experiment, DeviceOptions options = {})
      : DeviceBase(name, std::move(experiment), options) {
    socket.register_b_transport(this, &Device::transport);
    socket.register_transport_dbg(this, &Device::debug_transport);
  }
};

}  // namespace tapline
