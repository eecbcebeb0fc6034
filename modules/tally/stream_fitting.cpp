#include "modules/tally/stream_fitting.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <tuple>
#include <utility>

#include "modules/tally/learned_stream.hpp"
#include "modules/tally/separator.hpp"

namespace tapline::tally {
namespace {

// These were chosen on held-out parts of training streams. The first four are shares of a typical event.
constexpr double window_length = 1.2;
constexpr double usual_lag = 0.1;  ///< From an event's end to the step that should score best.
constexpr double lag_jitter = 0.06;
constexpr double mining_stretch = 0.12;  ///< Each stretch of this length gives at most one negative.
constexpr double most_stretch = 0.15;    ///< How much longer or shorter a positive's window may be.
constexpr std::size_t usual_parts = 4;
constexpr std::size_t selection_rounds = 4;
constexpr std::size_t mining_rounds = 3;
constexpr std::size_t most_positives = 1000;
constexpr std::size_t first_negatives = 500;
constexpr std::size_t mined_negatives = 1000;
/// Each negative weighs 1, and a class's positives weigh this much together.
constexpr float positive_importance = 1000;
constexpr std::size_t folds = 3;

/// The votes with which negatives are mined are all but exact.
constexpr Bits mining_vote_bits{10};

std::size_t share_of(std::size_t steps, double share) {
  return static_cast<std::size_t>(std::lround(share * static_cast<double>(steps)));
}

/// The median, unless many events are much shorter: a window would then hold more of their neighbours than of
/// them, while the end of a long event is enough to know it by.
std::size_t typical_length(std::span<const Example> events) {
  return std::min(length_at(events, 0.5), share_of(length_at(events, 0.1), 1.5));
}

/// One class's score, before it is rounded: 0 is no fit, and 1 is a perfect one.
struct ExactVotes {
  std::vector<float> votes;  ///< By part, then group, then row. They count from their rows' means.
  float bias = 0;
};

ExactVotes exact_votes(const Separator& separator, const StreamGroups& groups, Window window) {
  ExactVotes exact{{}, (separator.bias() + 1) / 2};
  for (std::size_t part = 0; part < window.parts; ++part) {
    const std::size_t first = exact.votes.size();
    float usual = 0;
    for (std::size_t number = 0; number < groups.size(); ++number) {
      const RowScales& scales = groups[number]->scales;
      for (std::size_t row = 0; row < group_rows; ++row) {
        const float weight = separator.weights()[(number * window.parts + part) * group_rows + row];
        exact.votes.push_back(weight * scales.factors[row] / static_cast<float>(2 * window.part_steps));
        usual += exact.votes.back() * scales.means[row];
      }
    }
    // Each group has one winner, so this makes an average frame's votes add up to 0. After a clear, the
    // frames that the window still lacks then count as average ones.
    for (std::size_t at = first; at < exact.votes.size(); ++at) {
      if (at % group_rows < group_neurons) exact.votes[at] -= usual / static_cast<float>(groups.size());
    }
  }
  return exact;
}

std::int32_t full_score_for(std::span<const ExactVotes> classes, Bits bits) {
  std::vector<float> all;
  for (const ExactVotes& own : classes) all.insert(all.end(), own.votes.begin(), own.votes.end());
  return static_cast<std::int32_t>(vote_scale(all, bits, most_window_votes));
}

/// `bits` gives the width of a vote in each network.
ClassVotes rounded(const ExactVotes& exact, const StreamGroups& groups, Window window,
                   std::int32_t full_score, std::span<const Bits> bits) {
  ClassVotes result;
  double bias = static_cast<double>(exact.bias) * full_score;
  for (std::size_t at = 0; at < exact.votes.size(); ++at) {
    const StreamGroup& group = *groups[at / group_rows % groups.size()];
    const auto top = static_cast<float>(top_vote(bits[group.network]));
    const float vote = std::clamp(std::round(exact.votes[at] * static_cast<float>(full_score)), -top, top);
    result.votes.push_back(static_cast<std::int16_t>(vote));
    bias -= static_cast<double>(window.part_steps) * vote * group.scales.means[at % group_rows];
  }
  result.bias = static_cast<std::int32_t>(
      std::clamp<std::int64_t>(std::llround(bias), -most_window_bias, most_window_bias));
  return result;
}

struct StreamModel {
  StreamGroups groups;  ///< Network by network.
  std::vector<ClassVotes> classes{};
  std::int32_t full_score = 1;
};

/// Steps from `first` up to `end`.
struct Stretch {
  std::size_t first = 0;
  std::size_t end = 0;
};

/// Fits a model to all of the stream but some stretches.
class StreamFit {
 public:
  StreamFit(const FitRequest& request, Window window, std::span<const StreamGroup> candidates,
            std::span<const Stretch> held_out)
      : request_(request),
        window_(window),
        candidates_(candidates),
        typical_(typical_length(request.examples)),
        is_usable_(candidates.front().rows.size(), true),
        random_{request.networks.front().seed} {
    for (const Stretch& stretch : held_out)
      rule_out(is_usable_, {stretch.first, stretch.end + window.steps()});
  }

  StreamModel model() {
    StreamModel model{chosen_groups()};
    std::vector<ExactVotes> exact;
    exact.reserve(request_.classes);
    for (std::size_t label = 0; label < request_.classes; ++label)
      exact.push_back(exact_votes(separated(label, model.groups, mining_rounds), model.groups, window_));
    std::vector<Bits> bits;
    bits.reserve(request_.networks.size());
    for (const NetworkRequest& network : request_.networks) bits.push_back(network.vote_bits);
    model.full_score = full_score_for(exact, std::ranges::max(bits));
    for (const ExactVotes& own : exact)
      model.classes.push_back(rounded(own, model.groups, window_, model.full_score, bits));
    return model;
  }

 private:
  std::size_t steps() const { return is_usable_.size(); }

  static void rule_out(std::vector<bool>& flags, Stretch stretch) {
    for (std::size_t step = stretch.first; step < std::min(stretch.end, flags.size()); ++step)
      flags[step] = false;
  }

  /// In each round, each network's groups meet as many new ones, and the half with the larger weights stays.
  StreamGroups chosen_groups() {
    StreamGroups kept;
    for (std::size_t round = 0; round <= selection_rounds; ++round) {
      std::size_t first = 0;
      for (const NetworkRequest& network : request_.networks) {
        for (const StreamGroup& group : candidates_.subspan(first + round * network.groups, network.groups))
          kept.push_back(&group);
        first += (selection_rounds + 1) * network.groups;
      }
      if (round > 0) kept = stronger_half(kept);
    }
    return kept;
  }

  StreamGroups stronger_half(const StreamGroups& groups) {
    std::vector<float> strengths(groups.size());
    const std::size_t features = window_.parts * group_rows;
    for (std::size_t label = 0; label < request_.classes; ++label) {
      const Separator separator = separated(label, groups, 0);
      for (std::size_t at = 0; at < groups.size() * features; ++at)
        strengths[at / features] += separator.weights()[at] * separator.weights()[at];
    }
    std::vector<std::size_t> order(groups.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {},
                      [&](std::size_t at) { return std::tuple{groups[at]->network, -strengths[at], at}; });
    StreamGroups kept;
    for (const NetworkRequest& network : request_.networks) {
      for (const std::size_t at : std::span{order}.subspan(2 * kept.size(), network.groups))
        kept.push_back(groups[at]);
    }
    return kept;
  }

  /// Separates the windows at the ends of a class's events from random others, and then from those others
  /// that it finds hardest.
  Separator separated(std::size_t label, const StreamGroups& groups, std::size_t minings) {
    float square = 1;
    for (const StreamGroup* group : groups)
      square += group->typical_square * static_cast<float>(window_.parts);
    Separator separator(feature_count(groups, window_), square);
    add_positives(separator, label, groups);
    const std::vector<bool> is_negative = negative_steps(label);
    for (std::size_t draw = 0; draw < first_negatives; ++draw) {
      if (const std::size_t step = random_.below(steps()); is_negative[step])
        separator.add({window_features(groups, window_, step, 1), false, step});
    }
    separator.solve(random_);
    for (std::size_t round = 0; round < minings; ++round) {
      separator.drop_easy_negatives();
      for (const std::size_t step : hardest_steps(separator, groups, is_negative))
        separator.add({window_features(groups, window_, step, 1), false, step});
      separator.solve(random_);
    }
    return separator;
  }

  /// Each event is seen several times, a little earlier or later, and faster or slower.
  void add_positives(Separator& separator, std::size_t label, const StreamGroups& groups) {
    constexpr std::size_t most_views = 16;
    std::vector<std::size_t> ends;
    for (const Example& event : request_.examples) {
      if (event.label == label && is_usable_[event.end - 1]) ends.push_back(event.end - 1);
    }
    const std::size_t views = std::min(most_positives, most_views * ends.size());
    const auto about = [&](double middle, double reach) { return middle + reach * (2 * random_.unit() - 1); };
    for (std::size_t view = 0; view < views; ++view) {
      const std::size_t lag = share_of(typical_, about(usual_lag, lag_jitter));
      const std::size_t step = std::min(ends[view * ends.size() / views] + lag, steps() - 1);
      separator.add({window_features(groups, window_, step, about(1, most_stretch)), true, step,
                     positive_importance / static_cast<float>(views)});
    }
  }

  /// A score may be high or low from when the class's own event is well under way until just after it.
  std::vector<bool> negative_steps(std::size_t label) const {
    std::vector<bool> is_negative = is_usable_;
    for (const Example& event : request_.examples) {
      if (event.label != label) continue;
      const std::size_t lead = std::min(event.end - event.first, typical_) / 2;
      rule_out(is_negative, {event.first + lead, event.end + typical_ / 2});
    }
    return is_negative;
  }

  std::vector<std::size_t> hardest_steps(const Separator& separator, const StreamGroups& groups,
                                         const std::vector<bool>& is_negative) const {
    const ExactVotes exact = exact_votes(separator, groups, window_);
    const ClassVotes votes = rounded(exact, groups, window_, full_score_for({&exact, 1}, mining_vote_bits),
                                     std::vector(request_.networks.size(), mining_vote_bits));
    const std::vector<std::int32_t> scores = stream_scores(groups, window_, votes, 0, steps());
    const std::size_t stretch = std::max<std::size_t>(share_of(typical_, mining_stretch), 1);
    std::vector<std::pair<std::int32_t, std::size_t>> peaks(ceil_div(steps(), stretch));
    for (std::size_t step = 0; step < steps(); ++step) {
      if (is_negative[step]) peaks[step / stretch] = std::max(peaks[step / stretch], {scores[step], step});
    }
    for (const Separator::Point& point : separator.points()) {
      if (!point.is_positive) peaks[point.step / stretch] = {};
    }
    std::erase_if(peaks, [](const auto& peak) { return peak.first <= 0; });
    std::ranges::sort(peaks, std::greater{});
    std::vector<std::size_t> hardest;
    for (const auto& [score, step] : std::span{peaks}.first(std::min(peaks.size(), mined_negatives)))
      hardest.push_back(step);
    return hardest;
  }

  const FitRequest& request_;
  Window window_;
  std::span<const StreamGroup> candidates_;
  std::size_t typical_;
  std::vector<bool> is_usable_;  ///< For each step: whether its window has no frame that is held out.
  Random random_;
};

/// A long stream's folds take turns, so that a class or a noise that fills one part of it is in them all.
std::vector<Stretch> stretches_of_fold(std::size_t fold, std::size_t steps, Window window) {
  constexpr std::size_t most_turns = 4;
  constexpr std::size_t least_windows = 25;
  const std::size_t turns =
      std::clamp<std::size_t>(steps / (folds * least_windows * window.steps()), 1, most_turns);
  std::vector<Stretch> stretches;
  for (std::size_t number = fold; number < folds * turns; number += folds)
    stretches.push_back({steps * number / (folds * turns), steps * (number + 1) / (folds * turns)});
  return stretches;
}

/// Writes each step's best class and its score, on the scale of `full_score`.
void score_stretch(const StreamModel& model, Window window, Stretch stretch, std::int32_t full_score,
                   std::span<Scored> steps) {
  for (std::size_t label = 0; label < model.classes.size(); ++label) {
    std::size_t step = stretch.first;
    for (const std::int64_t own :
         stream_scores(model.groups, window, model.classes[label], stretch.first, stretch.end)) {
      const auto score = static_cast<std::int32_t>(
          std::clamp(own * full_score / model.full_score, -most_window_bias, most_window_bias));
      if (score > steps[step].score) steps[step] = {static_cast<LabelNumber>(label), score};
      ++step;
    }
  }
}

FittedTally as_tally(const StreamModel& model, Window window, std::span<const Steps> delays) {
  FittedTally tally{.full_score = model.full_score};
  for (const Steps delay : delays) tally.networks.push_back({delay});
  for (const StreamGroup* group : model.groups) tally.networks[group->network].groups.push_back(group->group);
  for (const ClassVotes& own : model.classes) {
    tally.biases.push_back(own.bias);
    auto vote = own.votes.begin();
    for (std::size_t part = 0; part < window.parts; ++part) {
      for (FittedNetwork& network : tally.networks) {
        for (std::int8_t& kept : network.votes.emplace_back(network.groups.size() * group_rows))
          kept = static_cast<std::int8_t>(*vote++);
      }
    }
  }
  return tally;
}

}  // namespace

Window fitted_window(std::span<const Example> examples, std::size_t steps, std::size_t parts) {
  if (steps == 0) steps = std::min(share_of(typical_length(examples), window_length), longest_window);
  if (parts == 0) parts = std::min(usual_parts, steps);
  return {parts, std::clamp<std::size_t>((steps + parts / 2) / parts, 1, longest_window / parts)};
}

// Nearly all of a stream is background, so each class has a linear support vector machine, which separates
// the windows just after its events from the hardest of the others. For the detector's thresholds, each fold
// is then scored by a model that was fitted without it.
FittedStream fit_stream(const FitRequest& request, Window window) {
  std::vector<Steps> delays;
  for (const NetworkRequest& network : request.networks) {
    // A single line does best with the longest delay.
    const std::size_t lines = std::max<std::size_t>(request.networks.size(), 2);
    const std::size_t place = lines - request.networks.size() + delays.size();
    delays.push_back(network.delay.value_or(fitted_delay(typical_length(request.examples), place, lines)));
  }
  const std::vector<StreamGroup> candidates =
      draw_stream_groups(request, delays, window, selection_rounds + 1);
  const StreamModel model = StreamFit{request, window, candidates, {}}.model();
  FittedStream fitted{as_tally(model, window, delays), std::vector<Scored>(candidates.front().rows.size())};
  for (std::size_t fold = 0; fold < folds; ++fold) {
    const std::vector<Stretch> held_out = stretches_of_fold(fold, fitted.rehearsed.size(), window);
    const StreamModel understudy = StreamFit{request, window, candidates, held_out}.model();
    for (const Stretch& stretch : held_out)
      score_stretch(understudy, window, stretch, model.full_score, fitted.rehearsed);
  }
  return fitted;
}

}  // namespace tapline::tally
