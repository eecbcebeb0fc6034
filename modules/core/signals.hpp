#pragma once

#include <cstdint>
#include <iosfwd>
#include <span>
#include <string_view>

#include "modules/core/frame.hpp"

namespace tapline {

/// What a step is for. Every channel carries one token, or one set of answers, in every step.
enum class Mode : std::uint8_t {
  clear,   ///< Forget recent frames: a new script entry follows.
  prime,   ///< Fill the delay lines, before a cyclic sequence is learned.
  learn,   ///< Associate the delayed CS with the US.
  settle,  ///< Learning is over, for now.
  recall,
};

enum class Content : std::uint8_t {
  blank,  ///< A gap, an empty delay line, or the answer of a network whose CS is blank.
  frame,
  end,        ///< The end marker.
  unknown,    ///< Don't know.
  ambiguous,  ///< A tied vote.
  absent,     ///< No frame comes from outside, so the gate passes the comparator's answer.
};

/// The number of a learning step, counted from 0 over all that a system has learned.
using Place = std::uint32_t;

constexpr Place no_place = 0xffffffffU;

constexpr std::int32_t no_score = INT32_MIN;

/// A label's place in the order in which labels were first learned, from 0.
using LabelNumber = std::uint16_t;

constexpr LabelNumber no_label = 0xffffU;

/// What a `token` channel carries.
struct Token {
  Mode mode = Mode::clear;
  Content content = Content::blank;
  FrameId frame = no_frame;  ///< `no_frame` unless the content is a frame.
  /// From a comparator, only for reports: the best candidate's votes, and the most that it could have had.
  std::uint32_t votes = 0;
  std::uint32_t voters = 0;
  bool fed_back = false;  ///< From a gate: the frame is the system's own, not an outside one.
  /// From an aligner, only for reports: the place that fits the cue best, even if its answer is declined.
  Place place = no_place;
  /// With a place: 0 if the cue was learned exactly, and 1 if it is as far from the memory as successive
  /// learned frames are from each other.
  float novelty = 0;
  /// From a kind that has a `score`: that of its answer, and that of the best other answer.
  std::int32_t best = no_score;
  std::int32_t runner_up = no_score;
  /// From a `scored` port: the label that `best` belongs to. The hardware has these two, and no `runner_up`.
  LabelNumber label = no_label;

  bool is_frame() const { return content == Content::frame; }
  bool operator==(const Token&) const = default;
};

/// What an `answer` channel carries: one association of a network's set.
///
/// In recall the content is a frame, the end marker, `unknown` (no match) or `blank` (the CS was blank).
/// In every other mode a network answers once, when its work is done, and repeats the US.
/// The spans are valid until the network starts its next step.
struct Answer {
  Mode mode = Mode::clear;
  Content content = Content::blank;
  bool last = true;  ///< No association follows in this step.
  FrameId frame = no_frame;
  float match = 0;  ///< The similarity of the CS to what it recalled, from 0 to 1.
  /// The places at which the association was learned, in rising order, if the network records them.
  std::span<const Place> places{};
  /// The *local field*: each output neuron's sum, before any threshold or rounding. Not all networks give it.
  std::span<const double> field{};

  bool operator==(const Answer& other) const {
    return mode == other.mode && content == other.content && last == other.last && frame == other.frame &&
           match == other.match && same(places, other.places) && same(field, other.field);
  }

 private:
  template <typename Item>
  static bool same(std::span<Item> a, std::span<Item> b) {
    return a.data() == b.data() && a.size() == b.size();
  }
};

enum class ChannelType : std::uint8_t { token, answer };

/// What a module is doing: its `state` in a waveform.
enum class Phase : std::uint8_t {
  idle,     ///< Waiting for input.
  stalled,  ///< Holding an output that has not been taken.
  moving,   ///< From here on, the phases count as busy.
  searching,
  learning,
  fetching,
  comparing,
};

std::string_view name_of(Mode mode);
std::string_view name_of(Content content);
std::string_view name_of(ChannelType type);
std::string_view name_of(Phase phase);

// sc_signal prints its values.
std::ostream& operator<<(std::ostream& stream, const Token& token);
std::ostream& operator<<(std::ostream& stream, const Answer& answer);

}  // namespace tapline
