#include <algorithm>
#include <numeric>
#include <optional>

#include "modules/comparators/aligner/cross_validation.hpp"
#include "modules/comparators/aligner/recording_search.hpp"

namespace tapline::fitting {
namespace {

class LabelFit {
 public:
  LabelFit(const LearnedPlaces& places, const FitRequest& request) : places_(places), request_(request) {
    std::vector<std::size_t> recordings_of(places.labels.size());
    std::vector<Stretch> all;
    for (Place first = 0; first < places.size(); first += places.map.run_of(first).length) {
      const Place end = first + places.map.run_of(first).length;
      const Place keyed = first + (places.keys[first] == no_slot ? 1 : 0);
      if (keyed == end || places.replies[first].source != AlignerAnswer::Source::labels) continue;
      all.push_back({keyed, end, first, end});
      const std::size_t earlier = recordings_of[places.replies[first].slot]++;
      classes_ += earlier == 0 ? 1 : 0;
      has_repeats_ = has_repeats_ || earlier > 0;
    }
    // A stride of the golden ratio spreads the first few over all classes, even if they are sorted by class.
    std::size_t stride = all.size() * 618 / 1000 + 1;
    while (std::gcd(stride, all.size()) > 1 && !all.empty()) ++stride;
    for (std::size_t turn = 0; turn < std::min(all.size(), most_left_out); ++turn)
      left_out_.push_back(all[turn * stride % all.size()]);
  }

  AlignerSettings settings() {
    std::vector<Candidate> racing = candidates();
    for (std::size_t shown = 0; racing.size() > 1 && shown < left_out_.size(); drop_worse_half(racing)) {
      const std::size_t end = std::min(std::max(2 * shown, first_round), left_out_.size());
      show(racing, std::span{left_out_}.subspan(shown, end - shown), 1, add_loss);
      shown = end;
    }
    Candidate winner = std::ranges::min(racing, {}, &Candidate::loss);
    if (request_.false_accepts < 1 && !request_.given.has(&AlignerSettings::limit)) {
      // A recording of a new class competes with one class more than these impostors do, so the rate is
      // lowered. An impostor has a rival label only if two other classes remain.
      const double rate =
          request_.false_accepts * (1 - 1.0 / static_cast<double>(std::max<std::size_t>(classes_, 1)));
      set_acceptance(winner.settings, request_.given, impostors(winner), rate,
                     classes_ > 2 ? share_parts / 2 : 0);
    }
    return request_.given.over(winner.settings);
  }

 private:
  static constexpr std::size_t first_round = 24;
  static constexpr std::size_t most_left_out = 384;

  std::vector<Candidate> candidates() const {
    std::vector<AlignerSettings> features{{}, {.slope = 2}, {.level = 0, .slope = 1}};
    if (places_.store.pixels() > 1)
      features.insert(features.end(), {{.centre = 1}, {.slope = 2, .centre = 1}});
    std::vector<Candidate> candidates;
    for (AlignerSettings settings : features) {
      for (const std::uint64_t power : {2, 1}) {
        settings.power = places_.bits == Bits{1} ? 1 : power;
        const std::uint64_t step = TypicalStep{places_, request_.given.over(settings)}.mean;
        // With one sequence for each label, a cue is more likely a fragment than a whole recording.
        settings.edge = has_repeats_ ? step : 0;
        for (const std::uint64_t steps : {1, 0, 16}) {
          settings.warp = steps * step;
          add_candidate(candidates, request_, settings);
          if (!has_repeats_ || classes_ < 2) return candidates;
        }
      }
    }
    return candidates;
  }

  /// What a left-out recording costs with its own label, and with the two cheapest others.
  struct Outcome {
    PathCost own;
    std::array<PathCost, 2> others;
  };
  using Judge = std::function<void(Candidate&, const Stretch&, const Outcome&)>;

  /// Shows each recording to each candidate. Only the first `rivals` of an outcome's `others` are exact.
  void show(std::span<Candidate> candidates, std::span<const Stretch> recordings, std::size_t rivals,
            const Judge& judge) const {
    const auto report = [&](Candidate& candidate, const Stretch& recording, std::vector<PathCost> totals) {
      Outcome outcome{std::exchange(totals[places_.replies[recording.first].slot], places_.ceiling),
                      {places_.ceiling, places_.ceiling}};
      std::ranges::partial_sort_copy(totals, outcome.others);
      judge(candidate, recording, outcome);
    };
    const AfterFrame at_end = [&](Candidate& candidate, Alignment& alignment, const Distances&,
                                  const Stretch& recording, Place place) {
      if (place + 1 == recording.end) report(candidate, recording, alignment.label_totals());
    };
    if (!RecordingSearch::suits(places_, candidates.front().settings)) {
      try_candidates(places_, candidates, recordings, at_end);
      return;
    }
    std::optional<RecordingSearch> search;
    for (Candidate& candidate : candidates) {
      if (!search || !search->measures_like(candidate.settings)) search.emplace(places_, candidate.settings);
      for (const Stretch& recording : recordings) {
        std::vector<PathCost> totals = search->leave_out(recording.first, candidate.settings, rivals);
        if (RecordingSearch::stands(totals)) {
          report(candidate, recording, std::move(totals));
        } else {
          try_candidates(places_, {&candidate, 1}, {&recording, 1}, at_end);
        }
      }
    }
  }

  static void add_loss(Candidate& candidate, const Stretch& /*recording*/, const Outcome& outcome) {
    // A count of errors ties too often on few recordings, so a near miss counts as part of one.
    const double lead = (outcome.others[0] + 1.0) / (outcome.own + 1);
    const double cubed = lead * lead * lead;
    const double sharpened = cubed * cubed;
    candidate.loss += 1 / (1 + (candidate.settings.power == 2 ? sharpened : sharpened * sharpened));
  }

  /// Each left-out recording, as if its class had never been learned.
  std::vector<Impostor> impostors(Candidate& winner) const {
    std::vector<Impostor> impostors;
    show({&winner, 1}, left_out_, 2, [&](Candidate&, const Stretch& recording, const Outcome& outcome) {
      Impostor impostor;
      for (Place place = recording.first; place < recording.end; ++place)
        impostor.add_frame(winner.settings.forget);
      impostor.cost = outcome.others[0];
      impostor.reference = outcome.others[1];
      if (outcome.others[0] < places_.ceiling) impostors.push_back(impostor);
    });
    return impostors;
  }

  static void drop_worse_half(std::vector<Candidate>& candidates) {
    std::vector<std::pair<double, std::size_t>> ranking;
    ranking.reserve(candidates.size());
    for (const Candidate& candidate : candidates) ranking.emplace_back(candidate.loss, ranking.size());
    std::ranges::sort(ranking);
    ranking.resize(ceil_div(ranking.size(), 2));
    std::ranges::sort(ranking, {}, [](const auto& entry) { return entry.second; });
    std::vector<Candidate> better;
    better.reserve(ranking.size());
    for (const auto& [loss, number] : ranking) better.push_back(candidates[number]);
    candidates = std::move(better);
  }

  const LearnedPlaces& places_;
  const FitRequest& request_;
  std::vector<Stretch> left_out_;
  std::size_t classes_ = 0;
  bool has_repeats_ = false;  ///< Some class has two recordings.
};

}  // namespace

// Each candidate is judged by how much cheaper a left-out recording's own class is than the others. The worse
// half drops out whenever the number of cues has doubled.
AlignerSettings for_labels(const LearnedPlaces& places, const FitRequest& request) {
  return LabelFit{places, request}.settings();
}

}  // namespace tapline::fitting
