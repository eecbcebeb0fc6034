#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "modules/core/random.hpp"
#include "modules/core/units.hpp"

namespace tapline::tally {

/// A window has two rows for each tap: the tap's frame, and the frame before it.
constexpr std::size_t taps = 9;
constexpr std::size_t window_rows = 2 * taps;
/// A group names a sample of the window with 15 bits.
constexpr std::size_t most_channels = (1U << 15U) / window_rows;

constexpr std::size_t group_inputs = 9;
constexpr std::size_t group_neurons = 8;
/// A group's rows of votes: one for each neuron as the winner, then one for each as it passes its threshold.
constexpr std::size_t group_rows = 2 * group_neurons;
/// A bit for each row, which is set if it votes.
using RowSet = std::uint16_t;
/// The most rows that vote in one step.
constexpr std::size_t group_voters = 1 + group_neurons;
constexpr std::size_t group_bytes = 2 * group_inputs + 4 * group_neurons;

constexpr int middle_level = 128;
constexpr Bits score_bits{14};

/// One channel at one tap: its level above the middle of the scale, or else its change in one step.
struct GroupInput {
  std::size_t channel = 0;
  std::size_t tap = 0;
  bool is_change = false;
};

struct Neuron {
  std::array<std::int8_t, group_inputs> weights{};  ///< Each is -1, 0 or 1.
  std::int16_t threshold = 0;
};

/// Neurons that compete on the same inputs. The highest score wins, and the first neuron wins a tie.
struct Group {
  std::array<GroupInput, group_inputs> inputs{};
  std::array<Neuron, group_neurons> neurons{};
};

/// A candidate for fitting to choose from. Its thresholds are 0.
Group random_group(std::size_t channels, Random& random);

/// The words of a network's table of neurons. docs/tally.md has the layout.
std::vector<std::uint8_t> encode_groups(std::span<const Group> groups, std::size_t channels);
std::vector<Group> decode_groups(std::span<const std::uint8_t> bytes, std::size_t channels);

}  // namespace tapline::tally
