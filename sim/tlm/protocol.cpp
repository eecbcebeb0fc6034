#include "sim/tlm/protocol.hpp"

#include <algorithm>
#include <utility>

#include "modules/parts/table.hpp"

namespace tapline::stream {
namespace {

constexpr unsigned content_bits = 7;
constexpr unsigned more_bit = 8;
constexpr unsigned full_bit = 16;
constexpr unsigned overflow_bit = 32;
constexpr unsigned brief_bit = 64;

}  // namespace

std::optional<Command> command_of(std::uint8_t header) {
  switch (const auto command = static_cast<Command>(header & ~brief_request)) {
    case Command::clear:
    case Command::prime:
    case Command::learn:
    case Command::learn_pair:
    case Command::end:
    case Command::end_with_label:
    case Command::settle:
    case Command::show:
    case Command::gap:
    case Command::peek:
    case Command::next:
      return command;
  }
  return std::nullopt;
}

ReplyHeader ReplyHeader::of(std::uint8_t byte) {
  return {static_cast<Content>(byte & content_bits), (byte & more_bit) != 0, (byte & full_bit) != 0,
          (byte & overflow_bit) != 0, (byte & brief_bit) != 0};
}

std::uint8_t ReplyHeader::byte() const {
  return static_cast<std::uint8_t>(static_cast<unsigned>(content) | (more ? more_bit : 0) |
                                   (full ? full_bit : 0) | (overflow ? overflow_bit : 0) |
                                   (brief ? brief_bit : 0));
}

void Packing::pack(Pixels frame, std::span<std::uint8_t> packed) const {
  std::ranges::fill(packed, 0);
  if (pixel_bits == Bits{8}) {
    std::ranges::copy(frame, packed.begin());
    return;
  }
  for (std::size_t pixel = 0; pixel < frame.size(); ++pixel)
    packed[pixel / 8] |= static_cast<std::uint8_t>(frame[pixel] >> 7U << pixel % 8);
}

void Packing::unpack(std::span<const std::uint8_t> packed, std::span<std::uint8_t> frame) const {
  if (pixel_bits == Bits{8}) {
    std::ranges::copy(packed.first(frame.size()), frame.begin());
    return;
  }
  for (std::size_t pixel = 0; pixel < frame.size(); ++pixel)
    frame[pixel] = static_cast<std::uint8_t>(255 * (packed[pixel / 8] >> pixel % 8 & 1U));
}

void Packing::pack_brief(Scored scored, std::span<std::uint8_t> packed) {
  std::uint64_t bits = std::uint64_t{static_cast<std::uint32_t>(scored.score)} << 16U | scored.label;
  for (std::uint8_t& byte : packed) byte = static_cast<std::uint8_t>(std::exchange(bits, bits >> 8U));
}

Scored Packing::unpack_brief(std::span<const std::uint8_t> packed) {
  return {static_cast<LabelNumber>(number_in(packed.first(2))),
          static_cast<std::int32_t>(number_in(packed.subspan(2, 4)))};
}

}  // namespace tapline::stream
