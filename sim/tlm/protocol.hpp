#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "modules/core/detection.hpp"
#include "modules/core/signals.hpp"
#include "modules/core/units.hpp"

/// The headers and frames of `tapline_stream`, as docs/verilog.md gives them. None of this needs SystemC, so
/// the software of a platform can use it too.
namespace tapline::stream {

/// The low byte of a command's header.
enum class Command : std::uint8_t {
  clear = 0x00,
  prime = 0x11,
  learn = 0x12,
  learn_pair = 0x1a,
  end = 0x22,
  end_with_label = 0x2a,
  settle = 0x03,
  show = 0x14,
  gap = 0x04,
  peek = 0x24,
  next = 0x54,
};

/// Added to a command's header, it asks for a brief reply: a label's number and its score, in place of any
/// frame. A design without scores ignores it.
constexpr std::uint8_t brief_request = 0x80;

/// None if the header is reserved. `brief_request` makes no difference.
std::optional<Command> command_of(std::uint8_t header);

constexpr Mode mode_of(Command command) { return static_cast<Mode>(static_cast<unsigned>(command) & 7U); }
constexpr bool has_us(Command command) { return (static_cast<unsigned>(command) & 8U) != 0; }
constexpr Content cs_content_of(Command command) {
  return static_cast<Content>(static_cast<unsigned>(command) >> 4U);
}

/// The low byte of a reply's header.
struct ReplyHeader {
  Content content = Content::blank;
  bool more = false;  ///< Another reply to the same command follows.
  bool full = false;
  bool overflow = false;
  bool brief = false;  ///< A label and a score follow, whatever the content is.

  static ReplyHeader of(std::uint8_t byte);
  std::uint8_t byte() const;
};

/// How frames are laid out in words. A word's lowest byte comes first. A sample of 16 bits counts as two
/// pixels of 8.
struct Packing {
  Bits word_bits{8};
  Bits pixel_bits{8};

  std::size_t word_bytes() const { return word_bits.count / 8; }
  /// The words that a frame takes, and their bytes.
  std::size_t words(std::size_t pixels) const { return ceil_div(pixels * pixel_bits.count, word_bits.count); }
  std::size_t bytes(std::size_t pixels) const { return words(pixels) * word_bytes(); }

  /// `packed` has the size that `bytes` gives.
  void pack(Pixels frame, std::span<std::uint8_t> packed) const;
  void unpack(std::span<const std::uint8_t> packed, std::span<std::uint8_t> frame) const;

  // The same for what follows the header of a brief reply.
  std::size_t brief_bytes() const { return ceil_div(48, word_bits.count) * word_bytes(); }
  static void pack_brief(Scored scored, std::span<std::uint8_t> packed);
  static Scored unpack_brief(std::span<const std::uint8_t> packed);
};

}  // namespace tapline::stream
