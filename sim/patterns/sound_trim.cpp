// Finds where a sound starts and ends, from its energy in blocks of 10 ms.
#include <Eigen/Core>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "sim/patterns/sound_samples.hpp"

namespace tapline {
namespace {

// Shares of the loudest block's power.
constexpr double padding_share = 1e-10;  // -100 dB, which no room is
constexpr double silence_share = 1e-4;   // -40 dB
constexpr double noise_share = 0.0316;   // -15 dB

// A longer stretch of noise is no wait for the sound, but part of what was recorded.
constexpr std::size_t most_noise_blocks = 300;  // For any sound, even a knock.
constexpr std::size_t most_wait_blocks = 6000;  // For one that is longer than a knock.

// How long these last at most.
constexpr std::size_t knock_blocks = 5;
constexpr std::size_t consonant_blocks = 24;

/// With this block's own mean taken out, so that neither an offset nor rumble counts.
double variance_of(std::span<const float> samples) {
  const Eigen::Map<const Eigen::ArrayXf> values(samples.data(), std::ssize(samples));
  return (values - values.mean()).square().mean();
}

std::span<float> blocks_of(std::span<float> samples, std::size_t width, std::size_t first, std::size_t end) {
  return samples.first(std::min(end * width, samples.size())).subspan(first * width);
}

/// Whether nearly all the energy lies in `length` samples.
bool is_click(std::span<const float> samples, std::size_t length) {
  const double mean =
      std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
  std::vector<double> sums{0};
  for (const float sample : samples) sums.push_back(sums.back() + (sample - mean) * (sample - mean));
  for (std::size_t end = length; end < sums.size(); ++end) {
    if (sums[end] - sums[end - length] > 0.8 * sums.back()) return true;
  }
  return false;
}

double mean_of(std::span<const double> powers) {
  return std::accumulate(powers.begin(), powers.end(), 0.0) / static_cast<double>(powers.size());
}

/// Where the power first doubles or halves for 30 ms, if the `length` blocks from `first` are quiet and
/// steady. Otherwise 0.
std::size_t end_of_noise(std::span<const double> powers, double peak, std::size_t first, std::size_t length) {
  constexpr std::size_t onset_blocks = 3;
  if (first + length + onset_blocks > powers.size()) return 0;
  const std::span noise = powers.subspan(first, length);
  const double mean = mean_of(noise);
  std::vector<double> pairs(length - 1);  // Over 20 ms, in which mains hum is steady too.
  std::ranges::transform(noise.subspan(1), noise, pairs.begin(), std::plus{});
  const bool is_steady = std::ranges::max(pairs) <= 5 * std::ranges::min(pairs);
  if (!is_steady || mean > noise_share * peak) return 0;
  for (std::size_t at = first + length; at < first + most_noise_blocks; ++at) {
    if (at + onset_blocks > powers.size() || powers[at] > 10 * noise_share * peak) return at;
    const auto [least, greatest] = std::ranges::minmax(powers.subspan(at, onset_blocks));
    if (least >= 2 * mean || greatest < mean / 2) return at;
  }
  return 0;
}

/// The greatest power that lasts for 80 ms, which no knock does.
double sustained_power(std::span<const double> powers) {
  constexpr std::size_t length = 8;
  double greatest = 0;
  for (std::size_t at = 0; at + length <= powers.size(); ++at)
    greatest = std::max(greatest, std::ranges::min(powers.subspan(at, length)));
  return greatest;
}

/// How many blocks are taken up by knocks, such as a button's, which are short and have a pause after them.
/// They end before the `sustained` power.
std::size_t leading_knocks(std::span<const double> powers, double sustained) {
  constexpr std::size_t pause_blocks = 10;
  const auto is_loud = [&](double power) { return power >= 0.1 * sustained; };
  for (std::size_t end = 0;;) {
    const std::size_t next =
        std::ranges::find_if(powers.subspan(end), is_loud) - powers.begin() + knock_blocks;
    if (next + pause_blocks > powers.size() ||
        std::ranges::any_of(powers.subspan(next, pause_blocks), is_loud))
      return end;
    end = next;
  }
}

/// Whether the power soon rises out of this `noise`, unlike that of a sound which swells or dies away.
bool starts_soon(std::span<const double> powers, double noise) {
  constexpr std::size_t most_rising_blocks = 35;
  std::size_t rising = 0;
  for (const double power : powers) {
    if (noise_share * power >= noise) return true;
    if (power >= noise / 2 && ++rising == most_rising_blocks) break;
  }
  return false;
}

/// The end of the last steady noise before the sound, or 0. It is sought from the sound outwards, so it does
/// not matter how the noise fades or drifts further out, as long as nothing there stands out from it.
std::size_t end_of_wait(std::span<const double> powers) {
  constexpr std::size_t length = consonant_blocks;
  const double peak = std::ranges::max(powers);
  const auto is_sound = [&](double power) { return power > noise_share * peak; };
  if (std::cmp_less_equal(std::ranges::count_if(powers, is_sound), knock_blocks)) return 0;
  const std::size_t loud =
      std::ranges::find_if(powers, [&](double power) { return power > 10 * noise_share * peak; }) -
      powers.begin();
  for (std::size_t end = std::min(loud, most_wait_blocks); end >= length; --end) {
    const double noise = mean_of(powers.subspan(end - length, length));
    if (!starts_soon(powers.subspan(end), noise)) continue;
    const std::size_t found = end_of_noise(powers, peak, end - length, length);
    if (found == 0) continue;
    const double further_out = sustained_power(powers.first(end));
    if (further_out <= 10 * noise && !is_sound(further_out)) return found;
  }
  return 0;
}

/// The end of brief noise after a fade, or 0. It differs from a consonant in that the other end has it too.
std::size_t end_of_shared_noise(std::span<const double> powers, std::span<const double> backwards,
                                double peak) {
  constexpr std::size_t fade = 8;
  constexpr std::size_t length = 11;
  const auto has_noise = [&](std::span<const double> side) {
    return end_of_noise(side, peak, fade, length) > 0 &&
           std::ranges::max(side.first(fade)) < noise_share * peak;
  };
  if (!has_noise(powers) || !has_noise(backwards)) return 0;
  const auto [softer, louder] =
      std::minmax({mean_of(powers.subspan(fade, length)), mean_of(backwards.subspan(fade, length))});
  return softer >= silence_share * peak && louder < 2 * softer ? end_of_noise(powers, peak, fade, length) : 0;
}

/// Follows noise that lasts until `first` while it sinks step by step, as when automatic gain recovers.
std::size_t end_of_sinking(std::span<const double> powers, double peak, std::size_t first) {
  constexpr std::size_t length = 5;
  while (first + length <= powers.size()) {
    const double step =
        mean_of(powers.subspan(first, length)) / mean_of(powers.subspan(first - length, length));
    const std::size_t next = end_of_noise(powers, peak, first, length);
    const bool sinks = step < 1 && step > 1.0 / 3;
    if (!sinks || next == 0) break;
    first = next;
  }
  return first;
}

/// How many blocks come before the sound. They never include the loudest.
std::size_t lead_in(std::span<const double> powers, std::span<const double> backwards) {
  const double peak = std::ranges::max(powers);
  const auto first_above = [&](double share) -> std::size_t {
    return std::ranges::find_if(powers, [&](double power) { return power >= share * peak; }) - powers.begin();
  };
  const std::size_t edge = first_above(padding_share);
  const std::size_t after_silence = first_above(silence_share);
  // Noise reaches to the edge of the file, but may fade in. The further from the edge a stretch starts, the
  // longer it must be, or it could be a soft consonant such as "s".
  using Stretch = std::pair<std::size_t, std::size_t>;
  std::size_t first = after_silence;
  for (const auto& [start, length] :
       {Stretch{edge, 5}, Stretch{edge + 3, 12}, Stretch{after_silence + 3, 25}}) {
    if (start <= first_above(noise_share)) first = std::max(first, end_of_noise(powers, peak, start, length));
  }
  first = std::max(first, end_of_shared_noise(powers, backwards, peak));
  first += end_of_wait(powers.subspan(first));
  if (first > after_silence + consonant_blocks) first = end_of_sinking(powers, peak, first);
  while (powers[first] < silence_share * peak) ++first;
  return first;
}

}  // namespace

std::span<float> without_silence(std::span<float> samples, int rate) {
  const auto width = static_cast<std::size_t>(rate / 100);
  std::vector<double> energies((samples.size() + width - 1) / width);
  if (energies.empty()) return samples;
  for (std::size_t block = 0; block < energies.size(); ++block) {
    const std::span part = blocks_of(samples, width, block, block + 1);
    energies[block] = std::transform_reduce(part.begin(), part.end(), part.begin(), 0.0, std::plus{},
                                            std::multiplies<double>{});
  }
  const double least = std::ranges::max(energies) * silence_share;
  const auto is_loud = [&](double energy) { return energy >= least; };
  return blocks_of(samples, width, std::ranges::find_if(energies, is_loud) - energies.begin(),
                   energies.rend() - std::ranges::find_if(energies.rbegin(), energies.rend(), is_loud));
}

std::span<float> without_background(std::span<float> samples, int rate) {
  const auto width = static_cast<std::size_t>(rate / 100);
  std::vector<double> all((samples.size() + width - 1) / width);
  for (std::size_t at = 0; at < all.size(); ++at)
    all[at] = variance_of(blocks_of(samples, width, at, at + 1));

  std::vector<std::size_t> blocks;  // Those without a click.
  std::vector<double> powers;
  for (std::size_t at = 0; at < all.size(); ++at) {
    // A click may reach into the next block, but no further.
    const double around = std::max(at < 2 ? 0 : all[at - 2], at + 2 < all.size() ? all[at + 2] : 0);
    if (all[at] > 10 * around && is_click(blocks_of(samples, width, at == 0 ? 0 : at - 1, at + 2), width / 5))
      continue;
    blocks.push_back(at);
    powers.push_back(all[at]);
  }
  // With nothing else to hear, the clicks are the sound.
  if (powers.empty() || std::ranges::max(powers) <= 1e-6 * std::ranges::max(all))
    return without_silence(samples, rate);

  // Each step drops blocks from the start, and then turns the rest round.
  const auto drop = [&](std::size_t count) {
    std::ranges::reverse(blocks);
    std::ranges::reverse(powers);
    blocks.resize(blocks.size() - count);
    powers.resize(powers.size() - count);
  };
  const double sustained = sustained_power(powers);
  for (int end = 0; end < 2; ++end) drop(leading_knocks(powers, sustained));
  const std::vector<double> backwards(powers.rbegin(), powers.rend());
  for (const std::size_t count : {lead_in(powers, backwards), lead_in(backwards, powers)}) drop(count);
  return blocks_of(samples, width, blocks.front(), blocks.back() + 1);
}

}  // namespace tapline
