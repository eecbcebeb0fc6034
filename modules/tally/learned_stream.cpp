#include "modules/tally/learned_stream.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "modules/core/heartbeat.hpp"
#include "modules/tally/row_counter.hpp"

namespace tapline::tally {
namespace {

/// A feature of one standard deviation, which leaves room in a byte for five.
constexpr float feature_unit = 24;
/// As a share of the mean spread. Without it, a row that hardly varies would get a very large vote.
constexpr float least_spread = 0.3F;

/// Sets the means of the rows' shares of a part, and returns their standard deviations.
std::array<float, group_rows> measure_rows(StreamGroup& group, std::size_t part_steps) {
  constexpr std::size_t most_samples = 2000;
  constexpr float whole = 127;
  RowScales plain;
  plain.factors.fill(whole);
  const std::size_t steps = group.rows.size();
  const std::size_t samples = std::min(steps, most_samples);
  std::array<std::int64_t, group_rows> sums{};
  std::array<std::int64_t, group_rows> squares{};
  for (std::size_t sample = 1; sample <= samples; ++sample) {
    const std::size_t end = sample * steps / samples;
    std::array<std::int8_t, group_rows> shares{};
    part_features(group.rows.data(), std::array{end, end - std::min(end, part_steps)}, plain, shares.data());
    for (std::size_t row = 0; row < group_rows; ++row) {
      sums[row] += shares[row];
      squares[row] += std::int64_t{shares[row]} * shares[row];
    }
  }
  const float unit = whole * static_cast<float>(samples);
  std::array<float, group_rows> spreads{};
  for (std::size_t row = 0; row < group_rows; ++row) {
    group.scales.means[row] = static_cast<float>(sums[row]) / unit;
    const std::int64_t scatter = squares[row] * static_cast<std::int64_t>(samples) - sums[row] * sums[row];
    spreads[row] = std::sqrt(static_cast<float>(scatter)) / unit;
  }
  return spreads;
}

void standardise(std::span<StreamGroup> groups, std::size_t part_steps) {
  std::vector<std::array<float, group_rows>> spreads;
  float sum = 0;
  for (StreamGroup& group : groups) {
    spreads.push_back(measure_rows(group, part_steps));
    sum = std::accumulate(spreads.back().begin(), spreads.back().end(), sum);
  }
  const float floor = sum > 0 ? least_spread * sum / static_cast<float>(groups.size() * group_rows) : 1;
  for (std::size_t number = 0; number < groups.size(); ++number) {
    for (std::size_t row = 0; row < group_rows; ++row) {
      const float spread = spreads[number][row];
      const float factor = groups[number].scales.factors[row] = feature_unit / (spread + floor);
      groups[number].typical_square += spread * factor * spread * factor;
    }
  }
}

}  // namespace

std::vector<StreamGroup> draw_stream_groups(const FitRequest& request, std::span<const Steps> delays,
                                            Window window, std::size_t multiple) {
  std::vector<StreamGroup> all;
  for (std::size_t number = 0; number < request.networks.size(); ++number) {
    const NetworkRequest& network = request.networks[number];
    const Lessons& lessons = network.lessons;
    RowCounter counter(lessons.store.pixels(), delays[number], {}, lessons.frames.size());
    for (const FrameId frame : lessons.frames) counter.add(lessons.store[frame], false);
    for (const Group& group :
         candidate_groups(network, delays[number], request.examples, multiple * network.groups)) {
      all.push_back({number, group, counter.rows_of(group)});
      heartbeat();
    }
  }
  standardise(all, window.part_steps);
  return all;
}

std::size_t feature_count(const StreamGroups& groups, Window window) {
  return ceil_div(groups.size() * window.parts * group_rows, feature_multiple) * feature_multiple;
}

std::vector<std::int8_t> window_features(const StreamGroups& groups, Window window, std::size_t step,
                                         double stretch) {
  std::vector<std::size_t> bounds;
  for (std::size_t part = 0; part <= window.parts; ++part) {
    const auto age = std::lround(static_cast<double>(part * window.part_steps) * stretch);
    bounds.push_back(step + 1 - std::min(static_cast<std::size_t>(age), step + 1));
  }
  std::vector<std::int8_t> features(feature_count(groups, window));
  for (std::size_t number = 0; number < groups.size(); ++number) {
    part_features(groups[number]->rows.data(), bounds, groups[number]->scales,
                  &features[number * window.parts * group_rows]);
  }
  return features;
}

std::vector<std::int32_t> stream_scores(const StreamGroups& groups, Window window, const ClassVotes& votes,
                                        std::size_t first, std::size_t end) {
  constexpr std::size_t batch = 1024;
  const VoteTable table(votes.votes, window.parts);
  const std::size_t stride = VoteTable::stride(window.parts);
  VoteWindow totals(window);
  std::vector<std::int32_t> scores;
  std::vector<std::int32_t> sums;
  for (std::size_t start = first - std::min(first, window.steps()); start < end; start += batch) {
    const std::size_t frames = std::min(batch, end - start);
    sums.assign(frames * stride, 0);
    for (std::size_t number = 0; number < groups.size(); ++number)
      table.add(number, std::span{groups[number]->rows}.subspan(start, frames), frames, sums.data());
    for (std::size_t frame = 0; frame < frames; ++frame) {
      const std::int32_t total = totals.add(&sums[frame * stride]);
      if (start + frame >= first) scores.push_back(total + votes.bias);
    }
    heartbeat();
  }
  return scores;
}

}  // namespace tapline::tally
