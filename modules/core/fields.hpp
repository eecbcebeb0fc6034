#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "modules/core/observer.hpp"
#include "modules/core/signals.hpp"
#include "modules/core/units.hpp"

/// The wires of a channel, described once for waveforms, Verilog and JSON.
namespace tapline {

/// In the order of `channel_fields`.
enum class ChannelField : std::uint8_t {
  valid,
  ready,
  mode,
  content,
  frame,
  name,
  last,
  fixate,
  match,
  votes,
  voters,
};

/// The values on a channel of either type at one moment.
struct ChannelSample {
  Handshake control{};
  Token token{};
  bool last = false;
  float match = 0;

  static ChannelSample of(Handshake control, const Token& token) { return {control, token}; }
  static ChannelSample of(Handshake control, const Answer& answer) {
    return {control, {answer.mode, answer.content, answer.frame}, answer.last, answer.match};
  }
};

struct FieldSpec {
  enum class Channels : std::uint8_t { all, answers, from_comparator };
  enum class Form : std::uint8_t {
    number,
    word,   ///< An enumeration. `word` gives the name of each value.
    real,   ///< The bits of a float.
    frame,  ///< A frame's handle. It stands for the pixels.
    label,  ///< The content in the upper 32 bits, and a handle in the lower. It is shown as a name.
  };

  ChannelField id;
  std::string_view name;
  Bits bits{1};  ///< Ignored for a frame.
  Form form = Form::number;
  Channels on = Channels::all;
  bool from_driver = true;
  bool is_wire = true;  ///< Whether the hardware has it. The others are only for reports.
  std::uint64_t (*read)(const ChannelSample&) = nullptr;
  std::string_view (*word)(std::uint64_t) = nullptr;
  std::uint64_t words = 0;

  constexpr Bits width(Bits frame_bits) const { return form == Form::frame ? frame_bits : bits; }
  constexpr bool is_on(ChannelType type, bool from_comparator) const {
    if (on == Channels::all) return true;
    return type == ChannelType::answer ? on == Channels::answers
                                       : on == Channels::from_comparator && from_comparator;
  }
};

inline constexpr std::array channel_fields{
    FieldSpec{.id = ChannelField::valid,
              .name = "valid",
              .read = [](const ChannelSample& now) -> std::uint64_t { return now.control.valid ? 1 : 0; }},
    FieldSpec{.id = ChannelField::ready,
              .name = "ready",
              .from_driver = false,
              .read = [](const ChannelSample& now) -> std::uint64_t { return now.control.ready ? 1 : 0; }},
    FieldSpec{.id = ChannelField::mode,
              .name = "mode",
              .bits = Bits{3},
              .form = FieldSpec::Form::word,
              .read = [](const ChannelSample& now) { return static_cast<std::uint64_t>(now.token.mode); },
              .word = [](std::uint64_t code) { return name_of(static_cast<Mode>(code)); },
              .words = static_cast<std::uint64_t>(Mode::recall) + 1},
    FieldSpec{.id = ChannelField::content,
              .name = "content",
              .bits = Bits{3},
              .form = FieldSpec::Form::word,
              .read = [](const ChannelSample& now) { return static_cast<std::uint64_t>(now.token.content); },
              .word = [](std::uint64_t code) { return name_of(static_cast<Content>(code)); },
              .words = static_cast<std::uint64_t>(Content::absent) + 1},
    FieldSpec{.id = ChannelField::frame,
              .name = "frame",
              .form = FieldSpec::Form::frame,
              .read = [](const ChannelSample& now) -> std::uint64_t { return index_of(now.token.frame); }},
    FieldSpec{.id = ChannelField::name,
              .name = "name",
              .bits = Bits{32},
              .form = FieldSpec::Form::label,
              .is_wire = false,
              .read = [](const ChannelSample& now) -> std::uint64_t {
                return static_cast<std::uint64_t>(now.token.content) << 32U | index_of(now.token.frame);
              }},
    FieldSpec{.id = ChannelField::last,
              .name = "last",
              .on = FieldSpec::Channels::answers,
              .read = [](const ChannelSample& now) -> std::uint64_t { return now.last ? 1 : 0; }},
    FieldSpec{.id = ChannelField::fixate,
              .name = "fixate",
              .on = FieldSpec::Channels::answers,
              .from_driver = false,
              .read = [](const ChannelSample& now) -> std::uint64_t { return now.control.fixate ? 1 : 0; }},
    FieldSpec{.id = ChannelField::match,
              .name = "match",
              .bits = Bits{64},
              .form = FieldSpec::Form::real,
              .on = FieldSpec::Channels::answers,
              .is_wire = false,
              .read = [](const ChannelSample& now) -> std::uint64_t {
                return std::bit_cast<std::uint32_t>(now.match);
              }},
    FieldSpec{.id = ChannelField::votes,
              .name = "votes",
              .bits = Bits{32},
              .on = FieldSpec::Channels::from_comparator,
              .is_wire = false,
              .read = [](const ChannelSample& now) -> std::uint64_t { return now.token.votes; }},
    FieldSpec{.id = ChannelField::voters,
              .name = "voters",
              .bits = Bits{32},
              .on = FieldSpec::Channels::from_comparator,
              .is_wire = false,
              .read = [](const ChannelSample& now) -> std::uint64_t { return now.token.voters; }},
};

constexpr const FieldSpec& spec_of(ChannelField field) {
  return channel_fields[static_cast<std::size_t>(field)];
}

static_assert(std::ranges::all_of(channel_fields,
                                  [](const FieldSpec& field) { return &spec_of(field.id) == &field; }));

/// The value of a field whose form is `real`.
inline float real_of(std::uint64_t value) { return std::bit_cast<float>(static_cast<std::uint32_t>(value)); }

}  // namespace tapline
