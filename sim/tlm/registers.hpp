#pragma once

#include <cstdint>

/// The address map of a `Device`. docs/tlm.md describes each entry.
namespace tapline::registers {

// Registers have 32 bits. These never change.
inline constexpr std::uint32_t id = 0x00;
inline constexpr std::uint32_t version = 0x04;
inline constexpr std::uint32_t word_bits = 0x08;
inline constexpr std::uint32_t pixel_bits = 0x0c;
inline constexpr std::uint32_t cs_width = 0x10;
inline constexpr std::uint32_t cs_height = 0x14;
inline constexpr std::uint32_t us_width = 0x18;
inline constexpr std::uint32_t us_height = 0x1c;
inline constexpr std::uint32_t reply_pixels = 0x20;
inline constexpr std::uint32_t longest_delay = 0x24;
inline constexpr std::uint32_t fifo_words = 0x28;

inline constexpr std::uint32_t status = 0x2c;
// Only these four can be written.
inline constexpr std::uint32_t control = 0x30;
inline constexpr std::uint32_t interrupt_enable = 0x34;
inline constexpr std::uint32_t interrupt_status = 0x38;
inline constexpr std::uint32_t reply_threshold = 0x3c;

inline constexpr std::uint32_t command_room = 0x40;
inline constexpr std::uint32_t reply_words = 0x44;
// These two have 64 bits, the low half first.
inline constexpr std::uint32_t clock_cycles = 0x48;
inline constexpr std::uint32_t step_cycles = 0x50;
inline constexpr std::uint32_t cs_sample_bits = 0x58;  ///< It never changes.
inline constexpr std::uint32_t end_of_registers = 0x5c;

// Every address in a window reaches its FIFO.
inline constexpr std::uint32_t command_window = 0x1000;
inline constexpr std::uint32_t reply_window = 0x2000;
inline constexpr std::uint32_t window_bytes = 0x1000;
/// The bytes of address space that a device takes.
inline constexpr std::uint32_t span = 0x3000;

inline constexpr std::uint32_t id_value = 0x5441504c;  // "TAPL"
inline constexpr std::uint32_t version_value = 1;

inline constexpr std::uint32_t status_busy = 1;
inline constexpr std::uint32_t status_bad_command = 2;
inline constexpr std::uint32_t status_failed = 4;
inline constexpr std::uint32_t status_full = 16;

inline constexpr std::uint32_t control_flush = 1;
inline constexpr std::uint32_t control_reset = 2;

inline constexpr std::uint32_t interrupt_replies = 1;
inline constexpr std::uint32_t interrupt_done = 2;
inline constexpr std::uint32_t interrupt_error = 4;

}  // namespace tapline::registers
