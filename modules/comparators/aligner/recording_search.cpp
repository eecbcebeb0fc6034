#include "modules/comparators/aligner/recording_search.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

#include "modules/core/heartbeat.hpp"

namespace tapline {
namespace {

constexpr std::size_t whole_band = no_place;

/// Applies `choose` to the first features of two pairs, and to the second.
template <typename Choose>
kernels::FeaturePair each_half(kernels::FeaturePair a, kernels::FeaturePair b, Choose choose) {
  return kernels::pair_of(choose(static_cast<std::int16_t>(a), static_cast<std::int16_t>(b)),
                          choose(a >> 16, b >> 16));
}

}  // namespace

PathCost least_at_rank(std::vector<PathCost> totals, std::size_t rank, PathCost ceiling) {
  if (rank > totals.size()) return ceiling;
  std::ranges::nth_element(totals, totals.begin() + static_cast<std::ptrdiff_t>(rank - 1));
  return totals[rank - 1];
}

/// The least total found so far for each label, and what a recording must cost to change the result.
class RecordingSearch::Standings {
 public:
  /// The cheapest `ranked` labels are wanted, and the voters if there is a `slack`. The label of a recording
  /// that is left out is wanted too, and takes no rank.
  Standings(const LearnedPlaces& places, std::size_t ranked, std::optional<PathCost> slack,
            Recording left_out = {no_place, 0, no_slot})
      : ceiling_(places.ceiling),
        ranked_(ranked),
        slack_(slack),
        left_out_(left_out),
        totals_(places.labels.size(), ceiling_) {}

  PathCost bound(const Recording& recording) const {
    if (recording.label == left_out_.label) return recording.first == left_out_.first ? -1 : own_ - 1;
    return std::max(ranking_bound(recording.label), voting_bound_);
  }

  /// Some path through the recording has this total.
  void add(const Recording& recording, PathCost total) {
    if (recording.label == left_out_.label) {
      if (recording.first != left_out_.first) own_ = std::min(own_, total);
      return;
    }
    if (total > ranking_bound(recording.label)) return;
    totals_[recording.label] = total;
    if (ranked_ <= totals_.size()) last_ranked_ = least_at_rank(totals_, ranked_, ceiling_);
    if (slack_) voting_bound_ = std::min(voting_bound_, tapline::voting_bound(total, *slack_));
  }

  void add_voter(Place place, PathCost total) {
    if (total <= voting_bound_) voters_.emplace_back(place, total);
  }
  PathCost voting_bound() const { return voting_bound_; }

  CueCosts result() && {
    if (left_out_.label != no_slot) totals_[left_out_.label] = own_;
    std::erase_if(voters_, [&](const auto& voter) { return voter.second > voting_bound_; });
    std::ranges::sort(voters_);
    const PathCost rival = least_at_rank(totals_, 2, ceiling_);
    return {std::move(totals_), rival, std::move(voters_)};
  }

 private:
  /// A total matters if it lowers its label's, and the label then ties with the last ranked one, or beats it.
  PathCost ranking_bound(Slot label) const { return std::min(totals_[label] - 1, last_ranked_); }

  PathCost ceiling_;
  std::size_t ranked_;
  std::optional<PathCost> slack_;
  Recording left_out_;
  std::vector<PathCost> totals_;
  PathCost own_ = ceiling_;
  PathCost last_ranked_ = ceiling_;
  PathCost voting_bound_ = slack_ ? ceiling_ - 1 : -1;
  std::vector<std::pair<Place, PathCost>> voters_;
};

/// Empty unless every sequence is a labelled recording with no frame missing, and none is cyclic.
std::vector<RecordingSearch::Recording> RecordingSearch::recordings_of(const LearnedPlaces& places) {
  std::vector<Recording> recordings;
  for (Place first = 0; first < places.size(); first += places.map.run_of(first).length) {
    const auto keys = std::span{places.keys}.subspan(first, places.map.run_of(first).length);
    const auto keyed = std::ranges::find_if(keys, [](Slot key) { return key != no_slot; });
    const AlignerAnswer reply = places.replies[first];
    if (keyed == keys.end()) continue;
    if (keyed == keys.begin() || std::find(keyed, keys.end(), no_slot) != keys.end() ||
        reply.source != AlignerAnswer::Source::labels)
      return {};
    recordings.push_back({first + static_cast<Place>(keyed - keys.begin()),
                          static_cast<Place>(keys.end() - keyed), reply.slot});
  }
  // A group is as slow as its longest and best fitting recording, so like ones go together.
  std::ranges::sort(recordings, {}, [](const Recording& recording) {
    return std::tuple{~recording.length, recording.label, recording.first};
  });
  return recordings;
}

bool RecordingSearch::suits(const LearnedPlaces& places, const AlignerSettings& settings) {
  if (settings.forget > 0 || !places.are_labelled()) return false;
  const std::vector<Recording> recordings = recordings_of(places);
  const std::size_t lanes = kernels::group_lanes();
  std::size_t padded = 0;
  for (std::size_t first = 0; first < recordings.size(); first += lanes)
    padded += lanes * recordings[first].length;
  // Empty lanes cost as much as full ones, and an `Alignment` may measure a repeated frame only once. The
  // work is counted in pixels; an `Alignment` takes about 16 more to renew a cost, and a search 2.
  const std::size_t pixels = places.store.pixels();
  return padded > 0 && 2 * padded * (pixels + 2) <= 3 * (places.frames.size() * pixels + 16 * places.size());
}

RecordingSearch::RecordingSearch(const LearnedPlaces& places, const AlignerSettings& settings)
    : places_(places),
      measure_(settings),
      features_(settings, places.store.pixels(), places.bits),
      recordings_(recordings_of(places)),
      totals_(recordings_.front().length * lanes_) {
  cue_.pairs = features_.pairs().size();
  cue_.rule = distance_rule(settings.power, places.store.pixels());
  cue_.ceiling = places.ceiling;
  while (groups_.size() * lanes_ < recordings_.size()) groups_.push_back(group_of(members(groups_.size())));
}

std::span<const RecordingSearch::Recording> RecordingSearch::members(std::size_t group) const {
  const auto rest = std::span{recordings_}.subspan(group * lanes_);
  return rest.first(std::min(rest.size(), lanes_));
}

kernels::RecordingGroup RecordingSearch::group_of(std::span<const Recording> recordings) {
  heartbeat();
  kernels::RecordingGroup group;
  group.longest = std::ranges::max(recordings, {}, &Recording::length).length;
  const std::size_t row = cue_.pairs * lanes_;
  group.keys.resize(group.longest * row);
  for (std::size_t lane = 0; lane < recordings.size(); ++lane) {
    group.lengths[lane] = static_cast<std::int32_t>(recordings[lane].length);
    features_.restart();
    for (Place at = 0; at < group.longest; ++at) {
      if (at < recordings[lane].length) features_.add(places_.key(recordings[lane].first + at));
      for (std::size_t pair = 0; pair < cue_.pairs; ++pair)
        group.keys[at * row + pair * lanes_ + lane] = features_.pairs()[pair];
    }
  }
  group.lows.assign(group.keys.begin(), group.keys.begin() + static_cast<std::ptrdiff_t>(row));
  group.highs = group.lows;
  for (std::size_t first = row; first < group.keys.size(); first += row) {
    for (std::size_t at = 0; at < row; ++at) {
      group.lows[at] = each_half(group.lows[at], group.keys[first + at], std::ranges::min);
      group.highs[at] = each_half(group.highs[at], group.keys[first + at], std::ranges::max);
    }
  }
  return group;
}

CueCosts RecordingSearch::match(std::span<const FrameId> cue, const AlignerSettings& settings,
                                std::size_t labels) {
  Standings standings{places_, labels, static_cast<PathCost>(settings.slack)};
  search(cue, settings, standings);
  return std::move(standings).result();
}

std::vector<PathCost> RecordingSearch::leave_out(Place first, const AlignerSettings& settings,
                                                 std::size_t rivals) {
  const PlaceRun& run = places_.map.run_of(first);
  std::vector<FrameId> cue;
  for (Place place = first; run.holds(place); ++place)
    cue.push_back(places_.keys[place] == no_slot ? no_frame : places_.frames[places_.keys[place]]);
  const auto own =
      std::ranges::find_if(recordings_, [&](const Recording& each) { return run.holds(each.first); });
  const Place barred = own == recordings_.end() ? no_place : own->first;
  Standings standings{places_, rivals, std::nullopt, {barred, 0, places_.replies[first].slot}};
  search(cue, settings, standings);
  return std::move(standings).result().label_totals;
}

void RecordingSearch::search(std::span<const FrameId> cue, const AlignerSettings& settings,
                             Standings& standings) {
  cue_.warp = at_most(settings.warp, places_.ceiling);
  cue_.edge = at_most(settings.edge, places_.ceiling);
  cue_.features.clear();
  cue_.masks.clear();
  features_.restart();
  for (const FrameId frame : cue) {
    features_.add(frame == no_frame ? Pixels{} : places_.store[frame]);
    cue_.features.insert(cue_.features.end(), features_.pairs().begin(), features_.pairs().end());
    cue_.masks.push_back(features_.known_halves());
  }
  floors_.resize(cue.size() * lanes_);

  // The paths without warping are quick to add up. They give the first bounds, and the order of the groups.
  std::vector<std::pair<PathCost, std::size_t>> order;
  order.reserve(groups_.size());
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    const kernels::GroupValues totals = kernels::straight_totals(groups_[group], cue_);
    const std::span<const Recording> recordings = members(group);
    for (std::size_t lane = 0; lane < recordings.size(); ++lane)
      standings.add(recordings[lane], totals[lane]);
    order.emplace_back(std::ranges::min(std::span{totals}.first(recordings.size())), group);
  }
  // After the first few groups, the bounds seldom tighten.
  std::ranges::partial_sort(order, order.begin() + std::min<std::ptrdiff_t>(std::ssize(order), 32));

  // In a long recording, the paths near an even pace are few, and one of them is often close to the best.
  const std::size_t first = order.front().second;
  const std::size_t band = groups_[first].longest / 32;
  if (band >= 4) align(first, band, standings);
  for (const auto& [straight, group] : order) align(group, whole_band, standings);
}

void RecordingSearch::align(std::size_t group, std::size_t band, Standings& standings) {
  const std::span<const Recording> recordings = members(group);
  kernels::GroupValues bounds{};
  bounds.fill(-1);
  std::ranges::transform(recordings, bounds.begin(),
                         [&](const Recording& each) { return standings.bound(each); });
  const kernels::GroupValues least =
      kernels::align_group(groups_[group], cue_, bounds, band, totals_, floors_);
  for (std::size_t lane = 0; lane < recordings.size(); ++lane) {
    if (least[lane] > bounds[lane]) continue;
    standings.add(recordings[lane], least[lane]);
    if (band != whole_band || least[lane] > standings.voting_bound()) continue;
    for (Place at = 0; at < recordings[lane].length; ++at)
      standings.add_voter(recordings[lane].first + at, totals_[at * lanes_ + lane]);
  }
}

}  // namespace tapline
