#include <algorithm>
#include <bit>

#include "modules/comparators/aligner/cross_validation.hpp"
#include "modules/parts/drift.hpp"

namespace tapline::fitting {
namespace {

class SeriesFit {
 public:
  SeriesFit(const LearnedPlaces& places, const FitRequest& request)
      : places_(places),
        request_(request),
        few_frames_(!request.merges_frames && (places.store.pixels() > 8 || places.bits == Bits{1}) &&
                    8 * places.frames.size() <= places.size()),
        symbolic_(few_frames_ || places.bits == Bits{1} || labels_are_symbols(places)),
        averages_(!symbolic_ && places.labels.size() == 0),
        of_readings_(averages_ && !request.are_pictures && places.size() >= least_series_frames &&
                     has_grey_frame(places)),
        drifts_(of_readings_ && drifts(places)) {}

  AlignerSettings settings() {
    std::vector<Candidate> all = candidates();
    if (all.size() > 1 || !request_.given.has(&AlignerSettings::neighbours) || may_choose_changes())
      forecast(all);
    Candidate winner = all.front();
    for (const Candidate& candidate : all) challenge(winner, candidate);
    // A series that does not repeat itself cannot be forecast, and keeps the settings that recall best.
    if (winner.loss > 2 * repeating_loss_) winner = all.front();
    if (may_choose_changes()) {
      std::vector<Candidate> others = change_candidates(winner.settings);
      forecast(others);
      challenge(winner, others.front());
      // Slopes forecast any smooth series a step ahead, but recall it worse. They are worth that only if its
      // changes repeat.
      for (const Candidate& candidate : others) {
        if (candidate.far_loss < 0.75 * candidate.far_repeating_loss) challenge(winner, candidate);
      }
    }
    if (request_.false_recalls < 1 && !request_.given.has(&AlignerSettings::limit)) {
      set_acceptance(winner.settings, request_.given, impostors(winner), request_.false_recalls,
                     share_parts / 2);
      // A margin: stretches of one series are far from independent, and a learned cue needs little of the
      // limit.
      winner.settings.limit -= winner.settings.limit / 3;
    }
    return request_.given.over(winner.settings);
  }

 private:
  static constexpr Place cue_frames = 10;
  static constexpr Place forecast_frames = 48;  ///< After a cue.

  static bool has_grey(Pixels frame) {
    return std::ranges::any_of(frame, [](std::uint8_t pixel) { return pixel != 0 && pixel != 255; });
  }

  /// An answer that is not the next key is held as a label. Behind a delay line or a front end, that is a
  /// reading like any other, and a near miss is better than a far one.
  static bool labels_are_symbols(const LearnedPlaces& places) {
    if (places.labels.size() == 0) return false;
    if (places.label_store->pixels() > 8 && 8 * places.labels.size() <= places.size()) return true;
    for (Slot slot = 0; slot < places.labels.size(); ++slot) {
      if (has_grey(places.pixels_of({AlignerAnswer::Source::labels, slot}))) return false;
    }
    return true;
  }

  static bool has_grey_frame(const LearnedPlaces& places) {
    for (Slot slot = 0; slot < places.frames.size(); ++slot) {
      if (has_grey(places.store[places.frames[slot]])) return true;
    }
    return false;
  }

  static bool drifts(const LearnedPlaces& places) {
    const auto keyless = static_cast<std::size_t>(std::ranges::count(places.keys, no_slot));
    std::vector<Drift> channels(places.store.pixels(), Drift{places.size() - keyless});
    for (Place place = 0; place < places.size(); ++place) {
      const Pixels key = places.keys[place] == no_slot ? Pixels{} : places.key(place);
      for (std::size_t pixel = 0; pixel < key.size(); ++pixel) channels[pixel].add(key[pixel]);
    }
    return std::ranges::any_of(channels, [](const Drift& channel) { return channel.next() != 0; });
  }

  static void challenge(Candidate& winner, const Candidate& candidate) {
    // A small gain may be chance.
    constexpr double least_gain = 0.03;
    if (candidate.loss < (1 - least_gain) * winner.loss) winner = candidate;
  }

  bool may_choose_changes() const {
    return of_readings_ && request_.given.over({.forecast = by_changes}).forecast == by_changes;
  }

  /// The first suits recall: slow forgetting, and little cost for another speed.
  std::vector<Candidate> candidates() const {
    std::vector<Candidate> candidates;
    const auto step_of = [&](std::uint64_t power) {
      return TypicalStep{places_, request_.given.over({.power = power})};
    };
    const std::uint64_t graded = places_.bits == Bits{1} ? 1 : 2;
    add_candidate(candidates, request_,
                  {.power = graded, .warp = step_of(graded).median / 8 + 1, .forget = long_memory});
    // How alike two symbols look says nothing of what follows them.
    std::vector<std::uint64_t> powers{graded, 1};
    if (few_frames_) powers = {0};
    for (const std::uint64_t power : powers) {
      const std::uint64_t step = step_of(power).mean;
      for (std::uint64_t forget = 1; forget <= long_memory; ++forget) {
        for (const std::uint64_t steps : {16, 1}) {
          add_candidate(
              candidates, request_,
              {.power = power, .warp = steps * step, .forget = forget, .slack = few_frames_ ? 2U : 0U});
        }
      }
    }
    for (Candidate& candidate : candidates) {
      candidate.settings.forecast = of_readings_ ? 1 : 0;
      candidate.settings = request_.given.over(candidate.settings);
    }
    return candidates;
  }

  /// The first has the costs of `best`. Those without `level` hold where a trend has left the learned values.
  std::vector<Candidate> change_candidates(AlignerSettings best) const {
    std::vector<Candidate> candidates;
    best.forecast = by_changes;
    add_candidate(candidates, request_, best);
    for (AlignerSettings settings :
         {AlignerSettings{.power = 1, .slope = 2, .forecast = by_changes},
          AlignerSettings{.power = 1, .level = 0, .slope = 1, .forecast = by_changes}}) {
      settings.warp = 16 * TypicalStep{places_, request_.given.over(settings)}.mean;
      // The longest memory comes first, since it serves better further ahead.
      for (settings.forget = long_memory + 1; settings.forget > 1; --settings.forget)
        add_candidate(candidates, request_, settings);
    }
    return candidates;
  }

  /// Stretches of up to `length` frames, spread evenly. The larger the memory, the fewer there are.
  std::vector<Stretch> stretches(Place length) const {
    constexpr std::size_t most_pixels = 4'000'000'000;
    const std::size_t each_frame = places_.size() * 8 + places_.frames.size() * places_.store.pixels();
    const std::size_t frames = std::clamp<std::size_t>(most_pixels / each_frame, 512, 3072);
    const std::size_t count = std::min(frames / length, ceil_div(2 * places_.size(), length));
    std::vector<Stretch> stretches;
    for (std::size_t number = 0; number < count; ++number) {
      auto first = static_cast<Place>(number * places_.size() / count);
      const PlaceRun& run = places_.map.run_of(first);
      const Place run_end = run.first + run.length;
      if (places_.keys[first] == no_slot) ++first;
      const Place end = std::min(first + length, run_end);
      if (end < first + cue_frames) continue;
      // The frames just outside a stretch are too like it to stand for unseen data.
      stretches.push_back(
          {first, end, first - std::min(first - run.first, cue_frames), std::min(end + cue_frames, run_end)});
    }
    return stretches;
  }

  void forecast(std::vector<Candidate>& candidates) {
    std::vector<Stretch> left_out = stretches(cue_frames + forecast_frames);
    if (drifts_) {
      // What comes next will lie beyond the learned values, so a stretch may see only the distant past.
      const auto size = static_cast<Place>(places_.size());
      std::erase_if(left_out, [&](const Stretch& stretch) { return stretch.first < size / 2; });
      for (Stretch& stretch : left_out)
        stretch = {stretch.first, stretch.end, stretch.first - size / 4, size};
    }
    try_candidates(places_, candidates, left_out,
                   [&](Candidate& candidate, Alignment& alignment, const Distances&, const Stretch& stretch,
                       Place place) {
                     if (!is_judged(stretch, place)) return;
                     judge(candidate, alignment, place);
                     if (candidate.settings.forecast == by_changes && of_readings_ && place % 4 == 0)
                       judge_far(candidate, alignment, stretch, place);
                   });
    for (Candidate& candidate : candidates) {
      const std::span losses = std::span{candidate.losses}.first(averages_ ? neighbour_counts.size() : 1);
      candidate.settings.neighbours = neighbour_counts[std::ranges::min_element(losses) - losses.begin()];
      candidate.settings = request_.given.over(candidate.settings);
      candidate.loss = losses[averages_ ? std::countr_zero(candidate.settings.neighbours) : 0];
    }
    repeating_loss_ = 0;
    for (const Stretch& stretch : left_out) {
      for (Place place = stretch.first; place < stretch.end; ++place) {
        if (is_judged(stretch, place))
          repeating_loss_ +=
              error_of({AlignerAnswer::Source::frames, places_.keys[place]}, places_.replies[place]);
      }
    }
  }

  bool is_judged(const Stretch& stretch, Place place) const {
    return place + 1 >= stretch.first + cue_frames && places_.keys[place] != no_slot &&
           places_.replies[place].source >= AlignerAnswer::Source::frames;
  }

  void judge(Candidate& candidate, Alignment& alignment, Place place) {
    const AlignerAnswer truth = places_.replies[place];
    const Place winner = alignment.winner();
    if (winner == no_place) return;
    // An end marker is judged as if it had repeated the last frame.
    AlignerAnswer reply = places_.replies[winner];
    if (reply.source < AlignerAnswer::Source::frames)
      reply = {AlignerAnswer::Source::frames, places_.keys[winner]};
    const double voted = error_of(reply, truth);
    const bool changes = candidate.settings.forecast == by_changes;
    const std::span<const Place> nearest = averages_ && (changes || alignment.best() > 0)
                                               ? alignment.nearest(neighbour_counts.back())
                                               : std::span<const Place>{};
    for (std::size_t number = 0; number < neighbour_counts.size(); ++number) {
      const std::size_t count = neighbour_counts[number];
      const bool averages = (changes || count > 1) && nearest.size() >= count;
      if (averages && changes)
        add_mean_change(places_, nearest.first(count), places_.key(place), Bits{8}, mean_);
      if (averages && !changes) mean_reply(places_, nearest.first(count), mean_);
      candidate.losses[number] += averages ? error_of(mean_, truth) : voted;
    }
  }

  void judge_far(Candidate& candidate, Alignment& alignment, const Stretch& stretch, Place place) const {
    constexpr Place least_steps = 8;
    const std::span<const Place> nearest = alignment.nearest(1);
    if (nearest.empty()) return;
    const Place match = nearest.front();
    const Pixels match_now = places_.key(match);
    const Pixels now = places_.key(place);
    for (Place steps = least_steps; place + steps < stretch.end; steps += 2) {
      if (!places_.map.run_of(match).holds(match + steps)) return;
      if (places_.keys[match + steps] == no_slot || places_.keys[place + steps] == no_slot) return;
      const Pixels match_later = places_.key(match + steps);
      const Pixels later = places_.key(place + steps);
      for (std::size_t pixel = 0; pixel < now.size(); ++pixel) {
        const int change = later[pixel] - now[pixel];
        candidate.far_loss += std::abs(match_later[pixel] - match_now[pixel] - change);
        candidate.far_repeating_loss += std::abs(change);
      }
    }
  }

  double error_of(AlignerAnswer reply, AlignerAnswer truth) const {
    if (symbolic_) return reply == truth ? 0 : 1;
    return error_of(places_.pixels_of(reply), truth);
  }

  double error_of(Pixels frame, AlignerAnswer truth) const {
    const Pixels right = places_.pixels_of(truth);
    // A key cannot stand in for an answer of another size.
    if (frame.size() != right.size()) return 255.0 * static_cast<double>(right.size());
    std::uint32_t error = 0;
    for (std::size_t pixel = 0; pixel < frame.size(); ++pixel) error += std::abs(frame[pixel] - right[pixel]);
    return error;
  }

  std::vector<Impostor> impostors(Candidate& winner) const {
    std::vector<Impostor> impostors;
    Impostor impostor;
    try_candidates(
        places_, {&winner, 1}, stretches(cue_frames),
        [&](Candidate& candidate, Alignment& alignment, const Distances& distances, const Stretch& stretch,
            Place place) {
          if (place == stretch.first) impostor = {};
          impostor.add_frame(candidate.settings.forget, distances.motion());
          impostor.cost = alignment.best();
          // A stretch that occurs again exactly is not unseen.
          if (place + 1 == stretch.end && alignment.best() > 0 && alignment.best() < places_.ceiling)
            impostors.push_back(impostor);
        });
    return impostors;
  }

  const LearnedPlaces& places_;
  const FitRequest& request_;
  bool few_frames_;   ///< Each frame comes many times, as a letter does.
  bool symbolic_;     ///< A forecast is only right or wrong.
  bool averages_;     ///< A forecast may be the mean of several replies.
  bool of_readings_;  ///< The frames are rows of measured values, which are to be forecast.
  bool drifts_;
  double repeating_loss_ = 0;  ///< The loss of simply repeating the last frame.
  std::vector<std::uint8_t> mean_;
};

}  // namespace

// Each candidate is judged by the error of its forecasts over stretches that are left out.
AlignerSettings for_series(const LearnedPlaces& places, const FitRequest& request) {
  return SeriesFit{places, request}.settings();
}

}  // namespace tapline::fitting
