#include "sim/tlm/device.hpp"

#include <fmt/format.h>

#include <cstring>

#include "sim/tlm/stream_engine.hpp"

namespace tapline {
namespace {

constexpr std::size_t register_bytes = 4;
constexpr std::size_t most_fifo_words = 1U << 20U;
constexpr std::uint32_t all_interrupts =
    registers::interrupt_replies | registers::interrupt_done | registers::interrupt_error;

bool lies_in(std::uint64_t address, std::uint64_t length, std::uint64_t first, std::uint64_t span) {
  return address >= first && address - first < span && length <= span - (address - first);
}

bool enables_all_bytes(const tlm::tlm_generic_payload& payload) {
  if (payload.get_byte_enable_ptr() == nullptr) return true;
  const std::span enables(payload.get_byte_enable_ptr(),
                          std::min(payload.get_byte_enable_length(), payload.get_data_length()));
  return !enables.empty() && std::ranges::all_of(enables, [](auto byte) { return byte == TLM_BYTE_ENABLED; });
}

}  // namespace

DeviceBase::DeviceBase(const sc_core::sc_module_name& name, Experiment experiment, DeviceOptions options)
    : sc_core::sc_module(name) {
  if (options.fifo_words < 1 || options.fifo_words > most_fifo_words) {
    throw InputError(fmt::format("{}: fifo_words must be from 1 to {}; found {}", this->name(),
                                 most_fifo_words, options.fifo_words));
  }
  engine_ = std::make_unique<StreamEngine>("engine", std::move(experiment), options.fifo_words, edges_);
  SC_HAS_PROCESS(DeviceBase);
  SC_METHOD(follow_ports);
  sensitive << clock << reset;
  SC_METHOD(sample_reset);
  sensitive << reset_edge_;
  dont_initialize();
  SC_METHOD(drive_interrupt);
  sensitive << changed_ << engine_->paused() << interrupt_edge_;
}

DeviceBase::~DeviceBase() = default;

/// A transaction calls this too, since it may come first in the delta cycle in which a port changes.
void DeviceBase::follow_ports() {
  const bool new_period = edges_.set_period(clock.read());
  const bool new_level = std::exchange(reset_is_high_, reset.read()) != reset_is_high_;
  if (!new_period && !new_level) return;
  if (in_reset_ && !reset_is_high_) reset_on_ = edges_.latest();
  in_reset_ = in_reset_ && reset_is_high_;
  reset_edge_.cancel();
  if (reset_is_high_ && !in_reset_ && edges_.runs())
    reset_edge_.notify(edges_.time_until(edges_.latest() + Cycles{1}));
  engine_->clock_changed();
  changed_.notify();
}

void DeviceBase::sample_reset() {
  in_reset_ = true;
  flush(edges_.latest(), true);
}

void DeviceBase::flush(Cycles edge, bool resets) {
  ++flushes_;
  changed_.notify();
  if (!resets) {
    engine_->flush(edge);
    return;
  }
  engine_->reset(edge);
  reset_on_ = edge;
  interrupt_enable_ = 0;
  reply_threshold_ = 1;
}

std::array<Cycles, 3> DeviceBase::interrupt_edges() const {
  const WordFifo& replies = engine_->replies();
  return {
      replies.size() >= reply_threshold_ ? replies.readable_from(reply_threshold_ - 1) : EdgeCounter::never,
      engine_->done_on(), engine_->fault_on()};
}

void DeviceBase::drive_interrupt() {
  Cycles first = EdgeCounter::never;
  std::uint32_t bit = 1;
  for (const Cycles edge : interrupt_edges()) {
    if ((interrupt_enable_ & bit) != 0) first = std::min(first, edge);
    bit *= 2;
  }
  const bool raised = first != EdgeCounter::never && first <= edges_.latest();
  interrupt.write(raised);
  interrupt_edge_.cancel();
  if (!raised && first != EdgeCounter::never && edges_.runs())
    interrupt_edge_.notify(edges_.time_until(first));
}

tlm::tlm_response_status DeviceBase::check(const tlm::tlm_generic_payload& payload) const {
  const std::uint64_t address = payload.get_address();
  const std::uint64_t length = payload.get_data_length();
  const std::uint64_t width = std::min<std::uint64_t>(payload.get_streaming_width(), length);
  const bool commands = lies_in(address, width, registers::command_window, registers::window_bytes);
  const bool replies = lies_in(address, width, registers::reply_window, registers::window_bytes);
  const bool in_fifo = commands || replies;
  if (!in_fifo && (!lies_in(address, width, 0, registers::end_of_registers) || address % register_bytes != 0))
    return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  if (payload.get_command() == tlm::TLM_IGNORE_COMMAND) return tlm::TLM_OK_RESPONSE;

  if (width == 0 || length % (in_fifo ? engine_->packing().word_bytes() : register_bytes) != 0 ||
      (!in_fifo && width < length))
    return tlm::TLM_BURST_ERROR_RESPONSE;
  if (!enables_all_bytes(payload)) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  const bool writable =
      commands || lies_in(address, length, registers::control, registers::command_room - registers::control);
  if (payload.is_write() ? !writable : commands) return tlm::TLM_COMMAND_ERROR_RESPONSE;
  return payload.get_data_ptr() == nullptr ? tlm::TLM_GENERIC_ERROR_RESPONSE : tlm::TLM_OK_RESPONSE;
}

void DeviceBase::transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  payload.set_response_status(check(payload));
  if (payload.is_response_error() || payload.get_command() == tlm::TLM_IGNORE_COMMAND) return;

  const sc_core::sc_time start = sc_core::sc_time_stamp() + delay;
  const auto time_to_start = [&start] {
    return std::max(start, sc_core::sc_time_stamp()) - sc_core::sc_time_stamp();
  };
  follow_ports();
  while (!edges_.runs()) wait(changed_);
  Cycles edge = edges_.first_from(time_to_start());
  engine_->catch_up(edge);
  const bool done = payload.get_address() < registers::end_of_registers ? access_registers(payload, edge)
                                                                        : access_fifo(payload, edge);
  if (!done) payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
  changed_.notify();
  while (!edges_.runs()) wait(changed_);
  delay = std::max(time_to_start(), edges_.time_until(edge));
}

bool DeviceBase::access_registers(tlm::tlm_generic_payload& payload, Cycles& edge) {
  if (in_reset_ && payload.is_write()) return false;
  // All registers of a burst are taken on one edge, so that the halves of a counter belong together.
  for (std::size_t at = 0; at < payload.get_data_length(); at += register_bytes) {
    std::uint32_t value = 0;
    if (payload.is_read()) {
      value = read_register(payload.get_address() + at, edge);
      std::memcpy(payload.get_data_ptr() + at, &value, register_bytes);
    } else {
      std::memcpy(&value, payload.get_data_ptr() + at, register_bytes);
      write_register(payload.get_address() + at, value, edge);
    }
  }
  edge += Cycles{payload.get_data_length() / register_bytes};
  return true;
}

bool DeviceBase::access_fifo(tlm::tlm_generic_payload& payload, Cycles& edge) {
  const bool writes = payload.is_write();
  WordFifo& fifo = writes ? engine_->commands() : engine_->replies();
  const std::uint64_t flushes = flushes_;
  for (std::size_t at = 0; at < payload.get_data_length();) {
    const bool blocked = writes ? fifo.is_full() : fifo.is_empty();
    const bool halted = engine_->fault() != StreamEngine::Fault::none;
    if (in_reset_ || flushes != flushes_ || (halted && (writes || blocked))) return false;
    const Cycles usable = writes ? fifo.writable_from() : fifo.readable_from();
    if (!blocked && (usable <= edge || edges_.is_within_quantum(usable))) {
      edge = std::max(edge, usable) + Cycles{1};
      writes ? fifo.push(payload.get_data_ptr() + at, edge) : fifo.pop(payload.get_data_ptr() + at, edge);
      at += engine_->packing().word_bytes();
      continue;
    }
    engine_->wake();
    blocked ? wait(changed_ | engine_->paused()) : edges_.wait_for(usable, changed_);
    edge = std::max(edge, edges_.latest());
  }
  engine_->wake();
  return true;
}

unsigned int DeviceBase::debug_transport(tlm::tlm_generic_payload& payload) {
  const std::uint64_t address = payload.get_address();
  const bool replies = lies_in(address, 1, registers::reply_window, registers::window_bytes);
  if (!payload.is_read() || payload.get_data_ptr() == nullptr) return 0;
  const Cycles edge = edges_.latest();
  const std::size_t word_bytes = engine_->packing().word_bytes();
  const std::uint64_t first = replies ? address - registers::reply_window : address;
  const std::uint64_t end = replies ? std::min<std::uint64_t>(engine_->replies().words_on(edge) * word_bytes,
                                                              registers::window_bytes)
                                    : registers::end_of_registers;
  unsigned int count = 0;
  for (std::uint64_t at = first; at < end && count < payload.get_data_length(); ++at, ++count) {
    if (replies) {
      payload.get_data_ptr()[count] = engine_->replies().word(at / word_bytes)[at % word_bytes];
    } else {
      const std::uint32_t value = read_register(at - at % register_bytes, edge);
      payload.get_data_ptr()[count] = std::bit_cast<std::array<std::uint8_t, 4>>(value)[at % register_bytes];
    }
  }
  return count;
}

std::uint32_t DeviceBase::read_register(std::uint64_t address, Cycles edge) const {
  const Netlist& netlist = engine_->netlist();
  const std::uint64_t clock_cycles = in_reset_ ? 0 : (std::max(edge, reset_on_) - reset_on_).count;
  const auto value = [&]() -> std::uint64_t {
    switch (address) {
      case registers::id:
        return registers::id_value;
      case registers::version:
        return registers::version_value;
      case registers::word_bits:
        return engine_->packing().word_bits.count;
      case registers::pixel_bits:
        return engine_->packing().pixel_bits.count;
      case registers::cs_sample_bits:
        return netlist.nets[netlist.cs].sample_bits(engine_->packing().pixel_bits).count;
      case registers::cs_width:
        return netlist.nets[netlist.cs].shape.width;
      case registers::cs_height:
        return netlist.nets[netlist.cs].shape.height;
      case registers::us_width:
        return netlist.nets[netlist.us].shape.width;
      case registers::us_height:
        return netlist.nets[netlist.us].shape.height;
      case registers::reply_pixels:
        return engine_->reply_pixels();
      case registers::longest_delay:
        return netlist.longest_delay.count;
      case registers::fifo_words:
        return engine_->commands().depth();
      case registers::status:
        return status(edge);
      case registers::interrupt_enable:
        return interrupt_enable_;
      case registers::interrupt_status:
        return raised_interrupts(edge);
      case registers::reply_threshold:
        return reply_threshold_;
      case registers::command_room:
        return engine_->commands().room_on(edge);
      case registers::reply_words:
        return engine_->replies().words_on(edge);
      case registers::clock_cycles:
        return clock_cycles;
      case registers::clock_cycles + register_bytes:
        return clock_cycles >> 32U;
      case registers::step_cycles:
        return engine_->step_cycles().count;
      case registers::step_cycles + register_bytes:
        return engine_->step_cycles().count >> 32U;
      default:
        return 0;
    }
  };
  return static_cast<std::uint32_t>(value());
}

std::uint32_t DeviceBase::status(Cycles edge) const {
  const std::uint32_t full = engine_->is_full() ? registers::status_full : 0;
  if (engine_->fault() == StreamEngine::Fault::none || engine_->is_working(edge))
    return full | (engine_->is_busy(edge) ? registers::status_busy : 0);
  return full | (engine_->fault() == StreamEngine::Fault::failed ? registers::status_failed
                                                                 : registers::status_bad_command);
}

std::uint32_t DeviceBase::raised_interrupts(Cycles edge) const {
  const auto [replies, done, error] = interrupt_edges();
  return (replies <= edge ? registers::interrupt_replies : 0) |
         (done <= edge ? registers::interrupt_done : 0) | (error <= edge ? registers::interrupt_error : 0);
}

void DeviceBase::write_register(std::uint64_t address, std::uint32_t value, Cycles edge) {
  if (address == registers::control) {
    if ((value & (registers::control_flush | registers::control_reset)) != 0)
      flush(edge, (value & registers::control_reset) != 0);
  } else if (address == registers::interrupt_enable) {
    interrupt_enable_ = value & all_interrupts;
  } else if (address == registers::interrupt_status) {
    if ((value & registers::interrupt_done) != 0) engine_->acknowledge_done(edge);
    if ((value & registers::interrupt_error) != 0) engine_->acknowledge_fault(edge);
  } else {
    reply_threshold_ =
        std::clamp<std::uint32_t>(value, 1, static_cast<std::uint32_t>(engine_->replies().depth()));
  }
}

}  // namespace tapline
