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

/// In the order of `channel_signals`.
enum class ChannelSignal : std::uint8_t {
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
  best,
  runner_up,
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

struct SignalSpec {
  enum class Channels : std::uint8_t { all, answers, from_comparator, scored };
  enum class Form : std::uint8_t {
    number,
    word,   ///< An enumeration. `word` gives the name of each value.
    real,   ///< The bits of a float.
    frame,  ///< A frame's handle. It stands for the pixels.
    label,  ///< The content in the upper 32 bits, and a handle in the lower. It is shown as a name.
  };

  ChannelSignal id;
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
  constexpr bool is_of_frame() const { return form == Form::frame || form == Form::label; }
  /// `scored` says that the driver's kind has a `score`.
  constexpr bool is_on(ChannelType type, bool from_comparator, bool scored = true) const {
    if (on == Channels::all) return true;
    if (type == ChannelType::answer) return on == Channels::answers;
    return from_comparator && (on == Channels::from_comparator || (on == Channels::scored && scored));
  }
};

/// In two's complement. A missing score reads as 0.
constexpr std::uint64_t bits_of_score(std::int32_t score) {
  return score == no_score ? 0 : static_cast<std::uint32_t>(score);
}

inline constexpr std::array channel_signals{
    SignalSpec{.id = ChannelSignal::valid,
               .name = "valid",
               .read = [](const ChannelSample& now) -> std::uint64_t { return now.control.valid ? 1 : 0; }},
    SignalSpec{.id = ChannelSignal::ready,
               .name = "ready",
               .from_driver = false,
               .read = [](const ChannelSample& now) -> std::uint64_t { return now.control.ready ? 1 : 0; }},
    SignalSpec{.id = ChannelSignal::mode,
               .name = "mode",
               .bits = Bits{3},
               .form = SignalSpec::Form::word,
               .read = [](const ChannelSample& now) { return static_cast<std::uint64_t>(now.token.mode); },
               .word = [](std::uint64_t code) { return name_of(static_cast<Mode>(code)); },
               .words = static_cast<std::uint64_t>(Mode::recall) + 1},
    SignalSpec{.id = ChannelSignal::content,
               .name = "content",
               .bits = Bits{3},
               .form = SignalSpec::Form::word,
               .read = [](const ChannelSample& now) { return static_cast<std::uint64_t>(now.token.content); },
               .word = [](std::uint64_t code) { return name_of(static_cast<Content>(code)); },
               .words = static_cast<std::uint64_t>(Content::absent) + 1},
    SignalSpec{.id = ChannelSignal::frame,
               .name = "frame",
               .form = SignalSpec::Form::frame,
               .read = [](const ChannelSample& now) -> std::uint64_t { return index_of(now.token.frame); }},
    SignalSpec{.id = ChannelSignal::name,
               .name = "name",
               .bits = Bits{32},
               .form = SignalSpec::Form::label,
               .is_wire = false,
               .read = [](const ChannelSample& now) -> std::uint64_t {
                 return static_cast<std::uint64_t>(now.token.content) << 32U | index_of(now.token.frame);
               }},
    SignalSpec{.id = ChannelSignal::last,
               .name = "last",
               .on = SignalSpec::Channels::answers,
               .read = [](const ChannelSample& now) -> std::uint64_t { return now.last ? 1 : 0; }},
    SignalSpec{.id = ChannelSignal::fixate,
               .name = "fixate",
               .on = SignalSpec::Channels::answers,
               .from_driver = false,
               .read = [](const ChannelSample& now) -> std::uint64_t { return now.control.fixate ? 1 : 0; }},
    SignalSpec{.id = ChannelSignal::match,
               .name = "match",
               .bits = Bits{64},
               .form = SignalSpec::Form::real,
               .on = SignalSpec::Channels::answers,
               .is_wire = false,
               .read = [](const ChannelSample& now) -> std::uint64_t {
                 return std::bit_cast<std::uint32_t>(now.match);
               }},
    SignalSpec{.id = ChannelSignal::votes,
               .name = "votes",
               .bits = Bits{32},
               .on = SignalSpec::Channels::from_comparator,
               .is_wire = false,
               .read = [](const ChannelSample& now) -> std::uint64_t { return now.token.votes; }},
    SignalSpec{.id = ChannelSignal::voters,
               .name = "voters",
               .bits = Bits{32},
               .on = SignalSpec::Channels::from_comparator,
               .is_wire = false,
               .read = [](const ChannelSample& now) -> std::uint64_t { return now.token.voters; }},
    SignalSpec{.id = ChannelSignal::best,
               .name = "best",
               .bits = Bits{32},
               .on = SignalSpec::Channels::scored,
               .is_wire = false,
               .read = [](const ChannelSample& now) { return bits_of_score(now.token.best); }},
    SignalSpec{.id = ChannelSignal::runner_up,
               .name = "runner_up",
               .bits = Bits{32},
               .on = SignalSpec::Channels::scored,
               .is_wire = false,
               .read = [](const ChannelSample& now) { return bits_of_score(now.token.runner_up); }},
};

constexpr const SignalSpec& spec_of(ChannelSignal signal) {
  return channel_signals[static_cast<std::size_t>(signal)];
}

static_assert(std::ranges::all_of(channel_signals,
                                  [](const SignalSpec& signal) { return &spec_of(signal.id) == &signal; }));

/// The value of a signal whose form is `real`.
inline float real_of(std::uint64_t value) { return std::bit_cast<float>(static_cast<std::uint32_t>(value)); }

}  // namespace tapline
