#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/analysis/corpus.hpp"

/// What sequences need of a design, found without simulating. docs/exact-recall.md defines the terms.
/// Sequences are numbered from 0 as they are learned. Of equal sequences, a list has only the first.
namespace tapline {

/// A run of a sequence's frames that occurs nowhere else. In a cyclic sequence it may wrap around.
struct UniqueRun {
  std::uint32_t start = 0;
  Distance length = 0;
};

/// What tells a sequence from all others.
struct Identity {
  std::optional<Distance> cue;        ///< The shortest such run from the first frame.
  std::optional<UniqueRun> fragment;  ///< The shortest anywhere.
};

enum class Voting : std::uint8_t { on_patterns, on_places };

struct AmbiguousStep {
  std::size_t sequence = 0;
  std::size_t position = 0;
  FrameId right = no_frame;  ///< Here and among the rivals, `no_frame` is the end marker.
  Sequence rivals{};
};

/// Counted among the steps whose context is at least as long as the longest delay.
struct Ambiguity {
  Voting voting = Voting::on_patterns;
  Delays delays;
  std::uint64_t steps = 0;
  std::uint64_t ambiguous = 0;
  std::vector<AmbiguousStep> first{};
};

struct NetworksNeeded {
  std::optional<Distance> networks;  ///< None: no number is enough.
  bool settled = true;               ///< If not, the search stopped early, and `networks` is a lower bound.
  /// Sequences whose last step has a rival even when every frame before it has a network.
  std::vector<std::size_t> unfinished{};
};

struct DelayChoice {
  Delays delays;
  bool proven_smallest = false;
  std::uint64_t steps = 0;  ///< Those with a context as long as the longest of the delays.
};

struct AnalysisRequest {
  Voting voting = Voting::on_patterns;
  Delays delays{};  ///< Of the configured design; empty if its ambiguity does not depend on any.
  std::optional<Distance> longest_delay{};  ///< For the choice of delays; by default, the networks needed.
  std::uint64_t effort = 1;                 ///< Multiplies the budgets of the searches.
  std::size_t examples = 5;
};

struct Analysis {
  std::size_t patterns = 0;
  std::uint64_t steps = 0;
  std::optional<Distance> degree;       ///< None: no number is enough.
  std::vector<std::size_t> unfinished;  ///< Sequences that occur whole elsewhere, with another successor.
  NetworksNeeded needed;
  Distance longest_delay = 0;
  std::optional<DelayChoice> choice;
  std::optional<Ambiguity> ambiguity;
  std::vector<Identity> identities;  ///< One for each sequence.
};

/// The most that `AnalysisRequest::longest_delay` may be.
constexpr Distance longest_chosen_delay = 1024;

Analysis analyze(std::span<const StoredSequence* const> sequences, const AnalysisRequest& request);

}  // namespace tapline
