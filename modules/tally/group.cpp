#include "modules/tally/group.hpp"

#include <algorithm>
#include <utility>

#include "modules/parts/table.hpp"

namespace tapline::tally {
namespace {

// These shares were chosen by cross-validation.
constexpr double share_on_changes = 0.4;
constexpr double share_unbalanced = 0.25;

constexpr std::uint64_t change_flag = 1U << 15U;

/// Moves a random choice of `count` items to the front, in a random order.
template <typename Items>
void draw_first(Items& items, std::size_t count, Random& random) {
  for (std::size_t at = 0; at < count; ++at)
    std::swap(items[at], items[at + random.below(items.size() - at)]);
}

/// Either neighbours, as suits the bands of a spectrum, or up to three from anywhere, as suits sensors.
std::vector<std::size_t> random_channels(std::size_t channels, Random& random) {
  std::vector<std::size_t> chosen;
  if (random.below(2) == 0) {
    const std::size_t count = std::min(channels, std::size_t{2} << random.below(4));
    for (std::size_t channel = random.below(channels - count + 1); chosen.size() < count; ++channel)
      chosen.push_back(channel);
    return chosen;
  }
  for (const std::size_t count = 1 + random.below(std::min<std::size_t>(channels, 3));
       chosen.size() < count;) {
    const std::size_t channel = random.below(channels);
    if (std::ranges::count(chosen, channel) == 0) chosen.push_back(channel);
  }
  return chosen;
}

}  // namespace

Group random_group(std::size_t channels, Random& random) {
  const std::vector<std::size_t> chosen = random_channels(channels, random);
  const bool is_change = random.unit() < share_on_changes;
  const std::size_t taps_seen = std::max<std::size_t>(
      ceil_div(group_inputs, chosen.size()), std::array<std::size_t, 3>{3, 5, taps}[random.below(3)]);
  std::vector<GroupInput> inputs;
  for (const std::size_t channel : chosen) {
    for (std::size_t tap = 0; tap < taps_seen; ++tap) inputs.push_back({channel, tap, is_change});
  }
  draw_first(inputs, group_inputs, random);

  Group group;
  std::copy_n(inputs.begin(), group_inputs, group.inputs.begin());
  // Weights that add up to 0 ignore an offset, and so see only the shape.
  const bool is_balanced = random.unit() >= share_unbalanced;
  for (Neuron& neuron : group.neurons) {
    neuron.weights = {1, 1, 1, -1, -1, -1, 0, 0, 0};
    for (std::int8_t& weight : neuron.weights) {
      if (!is_balanced && random.below(2) == 0) weight = static_cast<std::int8_t>(-weight);
    }
    draw_first(neuron.weights, group_inputs, random);
  }
  return group;
}

std::vector<std::uint8_t> encode_groups(std::span<const Group> groups, std::size_t channels) {
  std::vector<std::uint8_t> bytes;
  for (const Group& group : groups) {
    for (const GroupInput& input : group.inputs)
      append_bytes(bytes, (2 * input.tap * channels + input.channel) | (input.is_change ? change_flag : 0),
                   2);
    for (const Neuron& neuron : group.neurons) {
      auto word = static_cast<std::uint64_t>(neuron.threshold);
      for (std::size_t input = group_inputs; input > 0; --input)
        word = word << 2U | (static_cast<std::uint64_t>(neuron.weights[input - 1]) & 3U);
      append_bytes(bytes, word, 4);
    }
  }
  return bytes;
}

std::vector<Group> decode_groups(std::span<const std::uint8_t> bytes, std::size_t channels) {
  const auto take = [&bytes](std::size_t count) {
    return number_in(std::exchange(bytes, bytes.subspan(count)).first(count));
  };
  std::vector<Group> groups(bytes.size() / group_bytes);
  for (Group& group : groups) {
    for (GroupInput& input : group.inputs) {
      const std::uint64_t word = take(2);
      const std::size_t sample = word % change_flag;
      input = {sample % channels, std::min(sample / channels / 2, taps - 1), word >= change_flag};
    }
    for (Neuron& neuron : group.neurons) {
      std::uint64_t word = take(4);
      for (std::int8_t& weight : neuron.weights) {
        weight = static_cast<std::int8_t>(word % 2 == 0 ? 0 : signed_value(word, Bits{2}));
        word >>= 2U;
      }
      neuron.threshold = static_cast<std::int16_t>(signed_value(word, score_bits));
    }
  }
  return groups;
}

}  // namespace tapline::tally
