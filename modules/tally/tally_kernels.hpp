#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "modules/tally/group.hpp"

namespace tapline::tally {

/// The kernel may read this many samples past the last frame.
constexpr std::size_t samples_overread = 32;

/// A group, laid out for the kernel, which works on many frames at once.
struct GroupPlan {
  /// A term is an input's number, that plus `negated`, or `nothing`.
  static constexpr std::uint8_t negated = group_inputs;
  static constexpr std::uint8_t nothing = 2 * group_inputs;

  std::array<std::ptrdiff_t, group_inputs> offsets{};  ///< From channel 0 of the newest frame.
  std::array<bool, group_inputs> is_change{};
  std::size_t most_terms = 0;
  std::array<std::array<std::uint8_t, group_neurons>, group_inputs> terms{};  ///< By position, then neuron.
  std::array<std::int16_t, group_neurons> thresholds{};
};

/// Several groups side by side, for the kernel that works on one frame.
struct GroupBlock {
  static constexpr std::size_t groups = 16;
  template <typename Number>
  using ByInput = std::array<std::array<Number, groups>, group_inputs>;

  /// An input is the sample at its offset, less that at its reference.
  ByInput<std::ptrdiff_t> offsets{};
  ByInput<std::ptrdiff_t> references{};
  std::array<ByInput<std::int16_t>, group_neurons> weights{};
  std::array<std::array<std::int16_t, groups>, group_neurons> thresholds{};
};

/// For each row of each group, adds the number of these frames in which it votes. Each channel's samples lie
/// in the order of time, and `first` is channel 0 of the first frame.
void count_rows(std::span<const GroupPlan> groups, const std::int16_t* first, std::size_t frames,
                std::uint32_t* counts);

/// Writes the rows that vote in each of those frames, and may write `samples_overread` more.
void mark_rows(const GroupPlan& group, const std::int16_t* first, std::size_t frames, RowSet* rows);

/// Writes the rows that vote in one frame, for each group of each block.
void mark_frame(std::span<const GroupBlock> blocks, const std::int16_t* frame, RowSet* rows);

/// The sum of each count times its vote.
std::int64_t weighted_count(std::span<const std::uint32_t> counts, const std::int8_t* votes);

}  // namespace tapline::tally
