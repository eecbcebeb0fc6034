#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "modules/tally/group.hpp"
#include "modules/tally/lessons.hpp"

namespace tapline::tally {

struct NetworkRequest {
  const Lessons& lessons;
  std::optional<Steps> delay;  ///< None if it is to be fitted.
  std::size_t groups = 0;
  Bits vote_bits;
  std::uint64_t seed = 0;
};

struct FitRequest {
  std::vector<NetworkRequest> networks;
  std::span<const Example> examples;  ///< At least one, in the order of their frames.
  std::size_t classes = 0;
  double false_accepts = 1;  ///< Less than 1 needs `classes_to_decline`.
};

struct FittedNetwork {
  Steps delay;
  std::vector<Group> groups{};
  std::vector<std::vector<std::int8_t>> votes{};  ///< By column, then group, then row.
};

struct FittedTally {
  std::vector<FittedNetwork> networks{};
  std::vector<std::int64_t> biases{};  ///< What each class gets in every step, besides its votes.
  /// The total for one step that stands for a perfect fit. A class that does not fit at all has about 0.
  std::int64_t full_score = 1;
  /// How far the best class must lead the runner-up, per step, to meet `false_accepts`.
  std::int64_t least_margin = 0;
};

constexpr Steps longest_delay{4096};
/// To see what an unknown class scores, one must be left out, and two must remain.
constexpr std::size_t classes_to_decline = 3;

/// The most that a network's votes can add to a total, or take from it, in one step.
constexpr std::int64_t most_votes(std::size_t groups, Bits vote_bits) {
  return static_cast<std::int64_t>(groups * group_voters << (vote_bits.count - 1));
}

constexpr int top_vote(Bits vote_bits) { return (1 << (vote_bits.count - 1)) - 1; }

/// The length that this share of the examples fall short of.
std::size_t length_at(std::span<const Example> examples, double share);
/// The delay at this place in a geometric series that runs from 1 to the longest that suits `length`.
Steps fitted_delay(std::size_t length, std::size_t network, std::size_t networks);
/// Random groups. Each neuron's threshold is its score at a random moment of the examples.
std::vector<Group> candidate_groups(const NetworkRequest& network, Steps delay,
                                    std::span<const Example> examples, std::size_t count);
/// The factor, from 1 to `most`, with which votes use their bits well: only the rare largest are clipped.
std::int64_t vote_scale(std::span<const float> votes, Bits bits, std::int64_t most);

/// docs/tally.md describes the method. It is the same on every CPU.
FittedTally fit_tally(const FitRequest& request);

}  // namespace tapline::tally
