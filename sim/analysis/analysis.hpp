#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/analysis/ambiguity.hpp"
#include "sim/analysis/delay_choice.hpp"
#include "sim/analysis/networks_needed.hpp"

/// What sequences need of a design, found without simulating. docs/exact-recall.md defines the terms.
/// Sequences are numbered from 0 as learned; a list of them names only the first of any that are equal.
namespace tapline {

/// A run of a sequence's frames that occurs nowhere else. It goes round a cyclic sequence.
struct UniqueRun {
  std::uint32_t start = 0;
  Distance length = 0;
};

struct Identity {
  std::optional<Distance> cue;        ///< The shortest such run from the first frame.
  std::optional<UniqueRun> fragment;  ///< The shortest anywhere.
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
  std::vector<std::size_t> unfinished;  ///< Those that occur whole elsewhere, with another successor.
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
