#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "modules/core/behaviour.hpp"
#include "modules/core/kind.hpp"
#include "modules/core/signals.hpp"

namespace tapline {

struct Verdict {
  Content content = Content::blank;  ///< In recall: a frame, `end`, `unknown` or `ambiguous`.
  FrameId frame = no_frame;
  Cycles cycles{1};
  std::optional<std::uint32_t> winner{};
  /// For `--explain`: the best candidate's votes, and the votes that could have been cast.
  std::uint32_t votes = 0;
  std::uint32_t voters = 0;
  bool names_place = false;  ///< The winner is a place.

  /// The verdict as the token that the comparator outputs.
  Token token(Mode mode) const;
};

/// Turns the networks' answers into the next frame. In every step, whatever its mode, it takes every answer
/// of input 0, then of input 1, and so on, and then decides. Its ports in `Setup` are `in` and `out`.
class Comparator : public Behaviour {
 public:
  /// Returns the cycles that this answer takes, at least one.
  virtual Cycles take(std::size_t input, const Answer& answer) = 0;
  virtual Verdict decide(Mode mode) = 0;
};

/// The rule of every vote: `unknown` below the confidence, else `ambiguous` on a tie, else `best`. That is
/// the leading candidate, with `no_frame` for the end marker.
Verdict judge(FrameId best, std::uint32_t votes, std::uint32_t voters, bool tied, Fraction confidence);

ParameterSpec confidence_parameter();

/// The parameters of a vote: `confidence`, and `similarity` and `agreement`, whose defaults are the networks'
/// settings.
std::vector<ParameterSpec> vote_parameters();

using ComparatorFactory = std::function<std::unique_ptr<Comparator>(const Setup&)>;

/// Completes `kind` with the ports and the SystemC wrapper that all comparators share.
Kind comparator_kind(Kind kind, ComparatorFactory make);

}  // namespace tapline
