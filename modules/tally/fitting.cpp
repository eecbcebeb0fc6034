#include "modules/tally/fitting.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "modules/core/heartbeat.hpp"
#include "modules/parts/dense_kernels.hpp"
#include "modules/tally/ridge.hpp"
#include "modules/tally/row_counter.hpp"

namespace tapline::tally {
namespace {

// These were chosen by cross-validation.
constexpr double longest_span = 0.5;  ///< As a share of the median example.
constexpr std::size_t halvings = 2;
constexpr float selection_penalty = 3;
constexpr float spread_floor = 0.1F;  ///< As a share of the mean spread.
constexpr std::array<float, 7> candidate_penalties{0.003F, 0.01F, 0.03F, 0.1F, 0.3F, 1, 3};

/// Every choice is made on at most this many examples, so that the time is linear in their number.
constexpr std::size_t most_sampled = 512;

using Numbers = std::vector<std::size_t>;

Numbers first_numbers(std::size_t count) {
  Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// The numbers of up to `most_sampled` examples, in rising order. The classes take turns, so none is missed.
Numbers sampled_examples(const FitRequest& request) {
  Numbers order = first_numbers(request.examples.size());
  if (order.size() <= most_sampled) return order;
  Random random{request.networks.front().seed};
  for (std::size_t at = 1; at < order.size(); ++at) std::swap(order[at], order[random.below(at + 1)]);
  Numbers drawn(request.classes);
  std::vector<std::pair<std::size_t, std::size_t>> turns(order.size());
  for (std::size_t at = 0; at < order.size(); ++at)
    turns[order[at]] = {drawn[request.examples[order[at]].label]++, at};
  std::ranges::sort(order, {}, [&](std::size_t example) { return turns[example]; });
  order.resize(most_sampled);
  std::ranges::sort(order);
  return order;
}

int value_at(const Lessons& lessons, const Example& example, std::size_t moment, const GroupInput& input,
             Steps delay) {
  const auto level = [&](std::size_t age) {
    return lessons
        .store[lessons.frames[moment - std::min(age, moment - example.recording_start)]][input.channel];
  };
  const std::size_t age = input.tap * delay.count;
  return level(age) - (input.is_change ? level(age + 1) : middle_level);
}

/// For each chosen example, the share of its frames in which each row of each network votes.
Columns row_shares(const FitRequest& request, std::span<const FittedNetwork> networks,
                   const Numbers& chosen) {
  std::size_t rows = 0;
  for (const FittedNetwork& network : networks) rows += network.groups.size() * group_rows;
  Columns shares(rows, chosen.size());
  std::size_t first_row = 0;
  for (std::size_t number = 0; number < networks.size(); ++number) {
    const FittedNetwork& network = networks[number];
    const Lessons& lessons = request.networks[number].lessons;
    RowCounter counter(lessons.store.pixels(), network.delay, network.groups);
    for (std::size_t at = 0; at < chosen.size(); ++at) {
      const Example& example = request.examples[chosen[at]];
      const std::size_t lead = std::min(example.first - example.recording_start, taps * network.delay.count);
      counter.clear();
      for (std::size_t frame = example.first - lead; frame < example.end; ++frame)
        counter.add(lessons.store[lessons.frames[frame]], frame >= example.first);
      const auto frames = static_cast<float>(example.end - example.first);
      std::ranges::transform(counter.counts(), &shares[at][first_row],
                             [frames](std::uint32_t count) { return static_cast<float>(count) / frames; });
    }
    first_row += network.groups.size() * group_rows;
  }
  return shares.transposed();
}

/// A regression's data. Each target is 1 for its own class and 0 for the others, before it is centred.
struct Regression {
  Regression(Columns shares, const FitRequest& request, const Numbers& chosen)
      : features(std::move(shares)), means(features.centre()), targets(chosen.size(), request.classes) {
    for (std::size_t at = 0; at < chosen.size(); ++at) targets[request.examples[chosen[at]].label][at] = 1;
    priors = targets.centre();
    for (std::size_t feature = 0; feature < features.size(); ++feature) {
      const std::span<const float> values = features.padded(feature);
      spreads.push_back(std::sqrt(kernels::dot(values, values.data()) / static_cast<float>(chosen.size())));
    }
    // Without a floor, a row that hardly varies would need a vote far larger than the others'.
    const float mean =
        std::accumulate(spreads.begin(), spreads.end(), 0.F) / static_cast<float>(spreads.size());
    for (std::size_t feature = 0; feature < features.size(); ++feature) {
      const float spread = spreads[feature] += mean > 0 ? spread_floor * mean : 1;
      for (float& value : features[feature]) value /= spread;
    }
  }

  Columns features;  ///< (share - mean) / spread
  std::vector<float> means;
  std::vector<float> spreads;
  Columns targets;
  std::vector<float> priors;
};

/// Keeps the half of each network's groups that has the larger weights. Returns the features of those.
Columns drop_weaker_half(std::span<FittedNetwork> networks, const Columns& features, const Columns& targets) {
  const Columns weights = ridge_weights(features, targets, selection_penalty);
  Numbers kept_rows;
  std::size_t first_row = 0;
  for (FittedNetwork& network : networks) {
    const std::vector<Group> groups = std::exchange(network.groups, {});
    std::vector<float> strengths(groups.size());
    for (std::size_t group = 0; group < groups.size(); ++group) {
      for (std::size_t label = 0; label < weights.size(); ++label) {
        const auto own = weights[label].subspan(first_row + group * group_rows, group_rows);
        strengths[group] += kernels::dot(own, own.data());
      }
    }
    Numbers order = first_numbers(groups.size());
    std::ranges::sort(order, {}, [&](std::size_t group) { return std::pair{-strengths[group], group}; });
    for (const std::size_t group : std::span{order}.first(groups.size() / 2)) {
      network.groups.push_back(groups[group]);
      for (std::size_t row = 0; row < group_rows; ++row)
        kept_rows.push_back(first_row + group * group_rows + row);
    }
    first_row += groups.size() * group_rows;
  }
  return features.with_columns(kept_rows);
}

std::vector<FittedNetwork> chosen_groups(const FitRequest& request, const Numbers& sample) {
  std::vector<FittedNetwork> networks;
  for (const NetworkRequest& network : request.networks) {
    const Steps delay = network.delay.value_or(
        fitted_delay(length_at(request.examples, 0.5), networks.size(), request.networks.size()));
    networks.push_back(
        {delay, candidate_groups(network, delay, request.examples, network.groups << halvings)});
  }
  Regression data(row_shares(request, networks, sample), request, sample);
  for (std::size_t round = 0; round < halvings; ++round)
    data.features = drop_weaker_half(networks, data.features, data.targets);
  return networks;
}

/// A penalty that suits the sample suits more examples too, since it stands for a belief about the weights.
float best_penalty(const Regression& data, const Numbers& sample) {
  if (sample.size() < 2) return candidate_penalties.back();
  Columns features = data.features.with_rows(sample);
  Columns targets = data.targets.with_rows(sample);
  features.centre();
  targets.centre();
  const std::vector<double> errors = leave_one_out_errors(features, targets, candidate_penalties);
  return candidate_penalties[static_cast<std::size_t>(std::ranges::min_element(errors) - errors.begin())];
}

std::int64_t best_full_score(const Regression& data, const Columns& weights, const FitRequest& request) {
  std::vector<float> votes;
  for (std::size_t label = 0; label < weights.size(); ++label) {
    for (std::size_t row = 0; row < weights.rows(); ++row)
      votes.push_back(weights[label][row] / data.spreads[row]);
  }
  std::int64_t most = 0;
  Bits bits;
  for (const NetworkRequest& network : request.networks) {
    most += most_votes(network.groups, network.vote_bits);
    bits = std::max(bits, network.vote_bits);
  }
  return vote_scale(votes, bits, most);
}

/// Rounds one class's votes in turn. Each makes up for the errors of the others, as far as the examples show.
std::vector<std::int8_t> rounded_votes(const Regression& data, std::span<const float> weights, float ridge,
                                       float full_score, std::span<const float> limits) {
  constexpr std::size_t passes = 3;
  std::vector<std::int8_t> votes(weights.size());
  std::vector<float> rounded(weights.begin(), weights.end());
  std::vector<float> errors(data.features.stride());
  for (std::size_t pass = 0; pass < passes; ++pass) {
    for (std::size_t row = 0; row < weights.size(); ++row) {
      const std::span<const float> values = data.features.padded(row);
      const float pull = kernels::dot(values, errors.data()) + ridge * (weights[row] - rounded[row]);
      const float best = rounded[row] + pull / (kernels::dot(values, values.data()) + ridge);
      const float step = data.spreads[row] / full_score;
      const float vote = std::clamp(std::round(best / step), -limits[row], limits[row]);
      const float error = std::exchange(rounded[row], vote * step) - vote * step;
      if (error != 0) kernels::add_columns(errors, values.data(), 0, {&error, 1});
      votes[row] = static_cast<std::int8_t>(vote);
    }
    heartbeat();
  }
  return votes;
}

void fit_votes(const FitRequest& request, const Regression& data, float penalty, FittedTally& fitted) {
  const Columns weights = ridge_weights(data.features, data.targets, penalty);
  fitted.full_score = best_full_score(data, weights, request);
  const auto full_score = static_cast<float>(fitted.full_score);
  const float ridge = penalty * mean_square(data.features);
  std::vector<float> limits;
  for (const NetworkRequest& network : request.networks) {
    limits.insert(limits.end(), network.groups * group_rows, static_cast<float>(top_vote(network.vote_bits)));
  }
  for (std::size_t label = 0; label < request.classes; ++label) {
    const std::vector<std::int8_t> votes = rounded_votes(data, weights[label], ridge, full_score, limits);
    const double usual = std::inner_product(votes.begin(), votes.end(), data.means.begin(), 0.0);
    fitted.biases.push_back(std::llround(full_score * data.priors[label] - usual));
    auto first = votes.begin();
    for (FittedNetwork& network : fitted.networks) {
      const auto end = first + static_cast<std::ptrdiff_t>(network.groups.size() * group_rows);
      network.votes.emplace_back(std::exchange(first, end), end);
    }
  }
}

/// For each sampled example, the best score less the runner-up's, under votes fitted without its class.
std::vector<float> impostor_margins(const FitRequest& request, const Regression& data, const Numbers& sample,
                                    float penalty) {
  constexpr std::size_t most_folds = 10;
  std::vector<float> margins;
  for (std::size_t fold = 0; fold < std::min(request.classes, most_folds); ++fold) {
    Numbers known;
    Numbers impostors;
    for (const std::size_t example : sample)
      (request.examples[example].label % most_folds == fold ? impostors : known).push_back(example);
    Columns features = data.features.with_rows(known);
    Columns targets = data.targets.with_rows(known);
    const std::vector<float> means = features.centre();
    const std::vector<float> priors = targets.centre();
    const Columns weights = ridge_weights(features, targets, penalty);
    for (const std::size_t example : impostors) {
      std::vector<float> values(means.size());
      for (std::size_t row = 0; row < values.size(); ++row)
        values[row] = data.features[row][example] - means[row];
      std::vector<float> scores;
      for (std::size_t label = 0; label < request.classes; ++label) {
        if (label % most_folds == fold) continue;
        scores.push_back(data.priors[label] + priors[label] + kernels::dot(weights[label], values.data()));
      }
      std::ranges::partial_sort(scores, scores.begin() + 2, std::greater{});
      margins.push_back(scores[0] - scores[1]);
    }
  }
  return margins;
}

}  // namespace

std::size_t length_at(std::span<const Example> examples, double share) {
  Numbers lengths;
  for (const Example& example : examples) lengths.push_back(example.end - example.first);
  const auto place =
      lengths.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(lengths.size()));
  std::ranges::nth_element(lengths, place);
  return *place;
}

Steps fitted_delay(std::size_t length, std::size_t network, std::size_t networks) {
  const double longest = std::clamp(longest_span * static_cast<double>(length - 1) / (taps - 1), 1.0,
                                    static_cast<double>(longest_delay.count));
  const double place = networks == 1 ? 0.5 : static_cast<double>(network) / static_cast<double>(networks - 1);
  return Steps{static_cast<std::uint64_t>(std::lround(std::pow(longest, place)))};
}

std::vector<Group> candidate_groups(const NetworkRequest& network, Steps delay,
                                    std::span<const Example> examples, std::size_t count) {
  Random random{network.seed};
  std::vector<Group> groups(count);
  for (Group& group : groups) {
    group = random_group(network.lessons.store.pixels(), random);
    for (Neuron& neuron : group.neurons) {
      const Example& example = examples[random.below(examples.size())];
      const std::size_t moment = example.first + random.below(example.end - example.first);
      int score = 0;
      for (std::size_t input = 0; input < group_inputs; ++input)
        score +=
            neuron.weights[input] * value_at(network.lessons, example, moment, group.inputs[input], delay);
      neuron.threshold = static_cast<std::int16_t>(score);
    }
  }
  return groups;
}

std::int64_t vote_scale(std::span<const float> votes, Bits bits, std::int64_t most) {
  double squares = 0;
  double largest = 0;
  for (const double vote : votes) {
    squares += vote * vote;
    largest = std::max(largest, std::abs(vote));
  }
  const double typical = std::sqrt(squares / static_cast<double>(votes.size()));
  const double range = std::min(largest, typical * (static_cast<double>(bits.count) - 0.5));
  return range > 0 ? std::llround(std::clamp(top_vote(bits) / range, 1.0, static_cast<double>(most))) : most;
}

// Ridge regression predicts each example's class from the share of its frames in which each row votes, with
// the penalty that has the least leave-one-out error. The neurons stay random, since learned ones did no
// better in cross-validation. Nor did exact votes do better than votes of 4 bits.
FittedTally fit_tally(const FitRequest& request) {
  const Numbers sample = sampled_examples(request);
  const Numbers all = first_numbers(request.examples.size());
  FittedTally fitted{.networks = chosen_groups(request, sample)};
  const Regression data(row_shares(request, fitted.networks, all), request, all);
  const float penalty = best_penalty(data, sample);
  fit_votes(request, data, penalty, fitted);
  if (request.false_accepts < 1) {
    std::vector<float> margins = impostor_margins(request, data, sample, penalty);
    std::ranges::sort(margins, std::greater{});
    // The learned classes are a poor sample of all others, so only half the allowed share of them may pass.
    const auto accepted =
        static_cast<std::size_t>(request.false_accepts / 2 * static_cast<double>(margins.size()));
    fitted.least_margin = std::llround(std::ceil(margins[accepted] * static_cast<float>(fitted.full_score)));
  }
  return fitted;
}

}  // namespace tapline::tally
