// The ordinary parts of a loosely timed platform. None of them knows of tapline.
#pragma once

#include <tlm_utils/multi_passthrough_initiator_socket.h>
#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>
#include <tlm_utils/tlm_quantumkeeper.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <span>
#include <systemc>
#include <utility>
#include <vector>

namespace platform {

/// The top four bits of an address choose the target, in the order of binding.
class Bus : public sc_core::sc_module {
 public:
  static constexpr std::uint32_t target_bytes = 1U << 28U;

  tlm_utils::multi_passthrough_target_socket<Bus> initiators{"initiators"};
  tlm_utils::multi_passthrough_initiator_socket<Bus> targets{"targets"};

  explicit Bus(const sc_core::sc_module_name& name) : sc_core::sc_module(name) {
    initiators.register_b_transport(this, &Bus::transport);
  }

 private:
  void transport(int /*initiator*/, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const std::uint64_t target = payload.get_address() / target_bytes;
    if (target >= targets.size()) {
      payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
      return;
    }
    payload.set_address(payload.get_address() % target_bytes);
    targets[static_cast<int>(target)]->b_transport(payload, delay);
  }
};

class Ram : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<Ram> socket{"socket"};

  Ram(const sc_core::sc_module_name& name, std::size_t bytes) : sc_core::sc_module(name), bytes_(bytes) {
    socket.register_b_transport(this, &Ram::transport);
  }

 private:
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const std::size_t length = payload.get_data_length();
    if (payload.get_address() + length > bytes_.size()) {
      payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
      return;
    }
    std::uint8_t* stored = &bytes_[payload.get_address()];
    if (payload.is_read()) std::copy_n(stored, length, payload.get_data_ptr());
    if (payload.is_write()) std::copy_n(payload.get_data_ptr(), length, stored);
    delay += access_time_;
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  std::vector<std::uint8_t> bytes_;
  sc_core::sc_time access_time_{20, sc_core::SC_NS};
};

/// A module that makes transactions, and runs ahead of SystemC time by up to the global quantum.
class Initiator : public sc_core::sc_module {
 public:
  tlm_utils::simple_initiator_socket<Initiator> bus{"bus"};

 protected:
  explicit Initiator(const sc_core::sc_module_name& name) : sc_core::sc_module(name) {}

  void transfer(tlm::tlm_command command, std::uint32_t address, std::span<std::uint8_t> bytes) {
    payload_.set_command(command);
    payload_.set_address(address);
    payload_.set_data_ptr(bytes.data());
    payload_.set_data_length(static_cast<unsigned int>(bytes.size()));
    payload_.set_streaming_width(payload_.get_data_length());
    payload_.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
    sc_core::sc_time delay = keeper_.get_local_time();
    bus->b_transport(payload_, delay);
    if (payload_.is_response_error()) SC_REPORT_ERROR(name(), payload_.get_response_string().c_str());
    keeper_.set(delay);
    if (keeper_.need_sync()) keeper_.sync();
  }
  /// Lets SystemC time catch up.
  void synchronise() { keeper_.sync(); }

 private:
  tlm::tlm_generic_payload payload_;
  tlm_utils::tlm_quantumkeeper keeper_;
};

/// One DMA channel between RAM and a FIFO. Writing a `Job` to it starts it, and `done` rises at the end.
class Dma : public Initiator {
 public:
  struct Job {
    std::uint32_t ram;
    std::uint32_t fifo;
    std::uint32_t bytes;
    std::uint32_t burst_bytes;
    std::uint32_t to_fifo;  ///< 1, or 0 for the other way.
  };

  tlm_utils::simple_target_socket<Dma> socket{"socket"};
  sc_core::sc_out<bool> done{"done"};

  explicit Dma(const sc_core::sc_module_name& name) : Initiator(name) {
    socket.register_b_transport(this, &Dma::program);
    SC_HAS_PROCESS(Dma);
    SC_THREAD(run);
  }

 private:
  void program(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    if (!payload.is_write() || payload.get_address() != 0 || payload.get_data_length() != sizeof(Job)) {
      payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
      return;
    }
    wait(std::exchange(delay, sc_core::SC_ZERO_TIME));
    Job job{};
    std::memcpy(&job, payload.get_data_ptr(), sizeof(Job));
    jobs_.push_back(job);
    programmed_.notify();
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  void run() {
    for (;; jobs_.pop_front()) {
      while (jobs_.empty()) wait(programmed_);
      done.write(false);
      const Job job = jobs_.front();
      for (std::uint32_t at = 0; at < job.bytes; at += job.burst_bytes) {
        burst_.resize(std::min(job.burst_bytes, job.bytes - at));
        transfer(tlm::TLM_READ_COMMAND, job.to_fifo != 0 ? job.ram + at : job.fifo, burst_);
        transfer(tlm::TLM_WRITE_COMMAND, job.to_fifo != 0 ? job.fifo : job.ram + at, burst_);
      }
      synchronise();
      done.write(true);
    }
  }

  std::deque<Job> jobs_;
  std::vector<std::uint8_t> burst_;
  sc_core::sc_event programmed_;
};

}  // namespace platform
