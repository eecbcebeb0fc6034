#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "modules/core/hardware.hpp"
#include "modules/core/signals.hpp"
#include "modules/core/state.hpp"

namespace tapline {

/// A RAM that the host fills, as tapline_table.v is. The stream can fill it too: after a clear, each step of
/// `prime` brings a byte. The first is the number of a table, and the rest are that table's words.
class Table {
 public:
  Table(std::string name, Bits width) : name_(std::move(name)), width_(width) {}

  std::span<const std::uint8_t> words() const { return words_; }
  /// Only the low bits of each word are kept.
  void assign(std::vector<std::uint8_t> words);
  void set_number(std::uint8_t number) { number_ = number; }

  void clear_upload() { received_ = 0; }
  /// Returns whether the byte became one of its words.
  bool receive(std::uint8_t byte);

  Hardware hardware(std::uint64_t words_read) const;
  void save(State& state) const;
  void load(const State& state);
  void preload(const State& state, Preload& preload) const;

 private:
  std::uint8_t low_bits(std::uint64_t word) const {
    return static_cast<std::uint8_t>(word & ((1U << width_.count) - 1));
  }

  std::string name_;
  Bits width_;
  std::uint8_t number_ = 0;
  std::vector<std::uint8_t> words_;
  std::size_t received_ = 0;  ///< Bytes since the last clear.
  bool is_addressed_ = false;
  std::uint64_t words_written_ = 0;
};

/// Reads the low `width` bits of a word as two's complement.
constexpr std::int64_t signed_value(std::uint64_t word, Bits width) {
  return static_cast<std::int64_t>(word << (64 - width.count)) >> (64 - width.count);
}

/// Low byte first.
void append_bytes(std::vector<std::uint8_t>& bytes, std::uint64_t number, std::size_t count);
std::uint64_t number_in(std::span<const std::uint8_t> bytes);

}  // namespace tapline
