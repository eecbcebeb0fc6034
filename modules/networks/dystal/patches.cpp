#include "modules/networks/dystal/patches.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "modules/core/limits.hpp"

namespace tapline {
namespace {

/// A vigilance below 1 is used for noisy training, so by default any UCS is then merged. Otherwise each
/// inverted UCS would make a stray patch that a noisy cue may fit best, and more presentations would make
/// recall worse.
double us_tolerance_of(const Parameters& parameters) {
  if (parameters.real("us_tolerance") >= 0) return parameters.real("us_tolerance");
  return parameters.real("vigilance") < 1 ? 1 : 0;
}

/// Removes the first `count` items from `items`, and returns them.
template <typename Item>
std::span<Item> take_front(std::span<Item>& items, std::uint64_t count) {
  State::require(count <= items.size());
  const std::span<Item> front = items.first(count);
  items = items.subspan(count);
  return front;
}

/// The numbers that are saved for each patch.
enum Column : std::uint8_t { window_column, lesson_column, owners_column, drift_column, patch_columns };

}  // namespace

Patches::Patches(const Setup& setup)
    : windows_(setup.ports.at("cs"), setup.ports.at("us").shape, setup.parameters.whole("field")),
      us_frames_(setup.ports.at("us").frames),
      precision_(windows_.views(), Bits{8}),
      metric_(metric_of(setup.parameters)),
      high_(threshold_of(setup.parameters, "vigilance")),
      low_(threshold_of(setup.parameters, "low_vigilance")),
      recall_threshold_(threshold_of(setup.parameters, "recall_threshold")),
      us_tolerance_(us_tolerance_of(setup.parameters) * full_level),
      scaled_(setup.parameters.is_on("scaled")) {
  while (by_window_.size() < windows_.size()) by_window_.push_back({FrameIndex{windows_.views(), metric_}});
}

std::span<const Neuron> Patches::owners_of(std::size_t window, const Patch& patch) const {
  return patch.owners.empty() ? windows_.neurons(window) : patch.owners;
}

template <typename Visit>
void Patches::for_owners(std::size_t window, const Patch& patch, Visit visit) const {
  const TargetLevels first(*us_frames_, patch.first_us);
  const std::span<const Neuron> owners = owners_of(window, patch);
  for (std::size_t at = 0; at < owners.size(); ++at) {
    visit(owners[at], first[owners[at]] + (patch.drift.empty() ? 0 : patch.drift[at] / patch.cs.count()));
  }
}

Score Patches::score_in_tier(std::size_t window, FrameId view, Slot slot, Score of_tier) const {
  if (metric_ != Metric::manhattan) return of_tier;
  return windows_.views().score(metric_, view, by_window_[window].index[slot]);
}

void Patches::visit_best_first(std::size_t window, FrameId view, Score least, const TierVisitor& visit) {
  auto& [index, patches] = by_window_[window];
  std::uint32_t tiers = 0;
  const auto visit_tier = [&](Score score) {
    std::ranges::sort(tier_, {}, [&](Slot slot) { return patches[slot].lesson; });
    return visit(++tiers, score, tier_);
  };
  const Match match = index.best(view, least);
  tier_.assign(match.winners.begin(), match.winners.end());
  if (tier_.empty() || visit_tier(match.score) || least == Score::identical) return;

  // Some neurons own none of the best patches.
  const auto rank_of = [&](Score score, Slot slot) {
    if (metric_ != Metric::manhattan) return static_cast<std::int64_t>(score);
    return -std::int64_t{windows_.views().fit(metric_, view, index[slot]).distance};
  };
  const std::int64_t top = rank_of(match.score, tier_.front());
  std::vector<std::tuple<std::int64_t, Score, Slot>> rest;
  for (const auto& [score, slot] : index.reaching(view, least))
    if (const std::int64_t rank = rank_of(score, slot); rank < top) rest.emplace_back(rank, score, slot);
  std::ranges::make_heap(rest);
  while (!rest.empty()) {
    const auto [rank, score, slot] = rest.front();
    for (tier_.clear(); !rest.empty() && std::get<0>(rest.front()) == rank; rest.pop_back()) {
      std::ranges::pop_heap(rest);
      tier_.push_back(std::get<Slot>(rest.back()));
    }
    if (visit_tier(score)) return;
  }
}

Patches::Changes Patches::learn(FrameId cs, FrameId us) {
  free_unheld_views();
  Changes changes;
  searches_.assign(us_frames_->pixels() + 1, {});
  for (std::size_t window = 0; window < windows_.size(); ++window) {
    learn_in(window, windows_.view(window, cs), us, changes);
  }
  count_ += changes.created;
  ++lessons_;
  return changes;
}

/// A P_m below T_L counts as none, since both lead to a new patch.
void Patches::find_matches(std::size_t window, FrameId view, const TargetLevels& target) {
  std::size_t unserved = windows_.neurons(window).size();
  visit_best_first(window, view, low_, [&](std::uint32_t number, Score score, std::span<const Slot> tier) {
    for (const Slot slot : tier) {
      const Score own = score_in_tier(window, view, slot, score);
      for_owners(window, by_window_[window].patches[slot], [&](Neuron neuron, double ucs) {
        NeuronSearch& search = searches_[neuron];
        if (search.best_tier == 0) search.best_tier = number;
        if (search.score != Score::none || std::abs(ucs - target[neuron]) > us_tolerance_) return;
        search.tier = number;
        search.score = own;
        search.patch = slot;
        --unserved;
      });
    }
    return unserved == 0;
  });
}

void Patches::learn_in(std::size_t window, FrameId view, FrameId us, Changes& changes) {
  const TargetLevels target(*us_frames_, us);
  find_matches(window, view, target);

  std::map<Slot, std::vector<Neuron>> updating;
  std::vector<Neuron> creating;
  for (const Neuron neuron : windows_.neurons(window)) {
    const NeuronSearch& search = searches_[neuron];
    if (search.score >= high_) {
      ++changes.updated;
      if (averages()) updating[search.patch].push_back(neuron);
    } else if (search.score == Score::none || search.tier > search.best_tier) {
      creating.push_back(neuron);
    }
  }

  for (const auto& [slot, neurons] : updating) update(window, slot, neurons, view, target);
  if (creating.empty()) return;
  changes.created += creating.size();
  Patch patch{RunningMean{view}, us, lessons_};
  if (creating.size() < windows_.neurons(window).size()) patch.owners = std::move(creating);
  add(window, std::move(patch));
}

void Patches::update(std::size_t window, Slot slot, std::span<const Neuron> neurons, FrameId view,
                     const TargetLevels& target) {
  auto& [index, patches] = by_window_[window];
  if (neurons.size() < owners_of(window, patches[slot]).size()) slot = split(window, slot, neurons);
  Patch& patch = patches[slot];
  patch.cs.merge(view, precision_);
  index.replace(slot, patch.cs.frame());

  const TargetLevels first(*us_frames_, patch.first_us);
  for (std::size_t at = 0; at < neurons.size(); ++at) {
    const int difference = target[neurons[at]] - first[neurons[at]];
    if (difference == 0) continue;
    patch.drift.resize(neurons.size());
    patch.drift[at] += difference;
  }
}

/// Gives `leaving` a copy of their own, and returns its slot.
Slot Patches::split(std::size_t window, Slot slot, std::span<const Neuron> leaving) {
  Patch& patch = by_window_[window].patches[slot];
  Patch left{patch.cs.copy(), patch.first_us, patch.lesson};
  std::vector<Neuron> staying;
  std::vector<double> staying_drift;
  const std::span<const Neuron> owners = owners_of(window, patch);
  for (std::size_t at = 0; at < owners.size(); ++at) {
    const bool leaves = std::ranges::binary_search(leaving, owners[at]);
    (leaves ? left.owners : staying).push_back(owners[at]);
    if (!patch.drift.empty()) (leaves ? left.drift : staying_drift).push_back(patch.drift[at]);
  }
  patch.owners = std::move(staying);
  patch.drift = std::move(staying_drift);
  return add(window, std::move(left));
}

Slot Patches::add(std::size_t window, Patch patch) {
  auto& [index, patches] = by_window_[window];
  return index.add(patches.emplace_back(std::move(patch)).cs.frame());
}

/// For each neuron, adds to `outputs` the UCS values of all its patches that tie for best.
void Patches::excite(std::size_t window, FrameId view, Excitation& excitation) {
  const std::vector<Patch>& patches = by_window_[window].patches;
  std::size_t unserved = windows_.neurons(window).size();
  visit_best_first(
      window, view, recall_threshold_, [&](std::uint32_t number, Score score, std::span<const Slot> tier) {
        if (!excitation.winner) excitation.winner = static_cast<std::uint32_t>(patches[tier.front()].lesson);
        for (const Slot slot : tier) {
          const double similarity = similarity_of(metric_, score_in_tier(window, view, slot, score));
          for_owners(window, patches[slot], [&](Neuron neuron, double ucs) {
            NeuronSearch& search = searches_[neuron];
            if (search.ties == 0) {
              --unserved;
              search.best_tier = number;
              search.similarity = similarity;
            }
            if (search.best_tier != number) return;
            ++search.ties;
            excitation.outputs[neuron] += ucs;
          });
        }
        return unserved == 0;
      });
}

/// The usual case: all neurons share one of the best patches, so none has to look further.
bool Patches::recall_from_best(FrameId cs, Excitation& excitation) {
  if (windows_.size() > 1) return false;
  auto& [index, patches] = by_window_[0];
  const Match match = index.best(windows_.view(0, cs), recall_threshold_);
  const auto drifts = [&](Slot slot) { return !patches[slot].drift.empty(); };
  if (match.winners.empty() || std::ranges::any_of(match.winners, drifts)) return false;
  if (metric_ == Metric::manhattan && match.winners.size() > 1) return false;  // Their scores may differ.
  const Patch& shared = patches[match.winners.front()];
  if (!shared.owners.empty()) return false;

  Levels& outputs = excitation.outputs;
  TargetLevels(*us_frames_, shared.first_us).copy_to(outputs);
  excitation.frame = shared.first_us;
  std::uint64_t oldest = shared.lesson;
  if (match.winners.size() > 1) {
    Levels ties(outputs.size(), 1);
    for (const Slot slot : match.winners.subspan(1)) {
      oldest = std::min(oldest, patches[slot].lesson);
      for_owners(0, patches[slot], [&](Neuron neuron, double ucs) {
        outputs[neuron] += ucs;
        ++ties[neuron];
      });
    }
    std::ranges::transform(outputs, ties, outputs.begin(), std::divides{});
    excitation.frame = round_levels(*us_frames_, outputs, all_shades);
  }
  const double similarity = similarity_of(metric_, match.score);
  for (double& output : std::span(outputs).first(scaled_ ? outputs.size() - 1 : 0)) output *= similarity;
  excitation.match = static_cast<float>(similarity);
  excitation.winner = static_cast<std::uint32_t>(oldest);
  return true;
}

bool Patches::recall(FrameId cs, Excitation& excitation) {
  free_unheld_views();
  if (recall_from_best(cs, excitation)) return true;
  Levels& outputs = excitation.outputs;
  searches_.assign(us_frames_->pixels() + 1, {});
  outputs.assign(searches_.size(), 0);
  excitation.winner.reset();
  for (std::size_t window = 0; window < windows_.size(); ++window)
    excite(window, windows_.view(window, cs), excitation);

  double similarities = 0;
  for (std::size_t neuron = 0; neuron < outputs.size(); ++neuron) {
    if (searches_[neuron].ties > 1) outputs[neuron] /= searches_[neuron].ties;
    similarities += searches_[neuron].similarity;
  }
  excitation.match = static_cast<float>(similarities / static_cast<double>(outputs.size()));
  if (excitation.match < static_cast<float>(similarity_of(metric_, recall_threshold_))) return false;
  excitation.frame = round_levels(*us_frames_, outputs, all_shades);
  // The end flag is not a pixel, so it is not scaled by the similarity.
  for (std::size_t pixel = 0; scaled_ && pixel + 1 < outputs.size(); ++pixel) {
    outputs[pixel] *= searches_[pixel].similarity;
  }
  return true;
}

std::uint64_t Patches::shared_count() const {
  std::uint64_t count = 0;
  for (const Window& window : by_window_) count += window.patches.size();
  return count;
}

std::uint64_t Patches::largest_mean() const {
  std::uint32_t largest = 1;
  for (const Window& window : by_window_) {
    for (const Patch& patch : window.patches) largest = std::max(largest, patch.cs.count());
  }
  return largest;
}

void Patches::list_views(HeldFrames& held) const {
  for (const Window& window : by_window_) {
    for (const Patch& patch : window.patches) held.add(patch.cs.frame());
  }
}

void Patches::list_frames(HeldFrames& held) const {
  if (windows_.own_stores() == nullptr) list_views(held);
  for (const Window& window : by_window_) {
    for (const Patch& patch : window.patches) held.add(patch.first_us);
  }
}

void Patches::free_unheld_views() {
  FrameStores* stores = windows_.own_stores();
  if (stores == nullptr || !stores->worth_freeing()) return;
  const FrameLister views([this](HeldFrames& held) { list_views(held); });
  stores->free_unheld(std::array<const FrameHolder*, 1>{&views});
}

void Patches::save(State& state) const {
  std::vector<const RunningMean*> means;
  FrameList first_us{us_frames_->pixels(), {}};
  Wholes rows;
  Wholes owners;
  Reals drift;
  for (std::size_t window = 0; window < by_window_.size(); ++window) {
    for (const Patch& patch : by_window_[window].patches) {
      means.push_back(&patch.cs);
      first_us.frames.push_back(patch.first_us);
      rows.insert(rows.end(), {window, patch.lesson, patch.owners.size(), patch.drift.size()});
      owners.insert(owners.end(), patch.owners.begin(), patch.owners.end());
      drift.insert(drift.end(), patch.drift.begin(), patch.drift.end());
    }
  }
  RunningMean::save(state, "cs", window_pixels(), means);
  windows_.pack(state, "cs_frames");
  state.arrays["first_us"] = std::move(first_us);
  state.arrays["patches"] = std::move(rows);
  state.arrays["owners"] = std::move(owners);
  state.arrays["drift"] = std::move(drift);
  state.arrays["lessons"] = Wholes{lessons_};
}

void Patches::load(State state) {
  windows_.unpack(state, "cs_frames");
  std::vector<RunningMean> means = RunningMean::load(state, "cs", window_pixels());
  const auto& first_us = state.get<FrameList>("first_us");
  std::span<const std::uint64_t> rows = state.get<Wholes>("patches");
  std::span<const std::uint64_t> all_owners = state.get<Wholes>("owners");
  std::span<const double> all_drift = state.get<Reals>("drift");
  State::require(first_us.pixels == us_frames_->pixels() && first_us.frames.size() == means.size() &&
                 std::ranges::all_of(all_drift, [](double sum) { return std::abs(sum) < 0x1p53; }));
  lessons_ = state.whole("lessons", limits::script_steps);

  for (std::size_t at = 0; at < means.size(); ++at) {
    const auto row = take_front(rows, patch_columns);
    const auto owners = take_front(all_owners, row[owners_column]);
    const auto drift = take_front(all_drift, row[drift_column]);
    const std::uint64_t window = row[window_column];
    State::require(window < windows_.size() && row[lesson_column] < lessons_ &&
                   means[at].frame() != no_frame && std::ranges::is_sorted(owners) &&
                   std::ranges::includes(windows_.neurons(window), owners));
    Patch patch{std::move(means[at]),
                first_us.frames[at],
                row[lesson_column],
                {owners.begin(), owners.end()},
                {drift.begin(), drift.end()}};
    const std::size_t owner_count = owners_of(window, patch).size();
    State::require(drift.empty() || drift.size() == owner_count);
    count_ += owner_count;
    add(window, std::move(patch));
  }
  State::require(rows.empty() && all_owners.empty() && all_drift.empty());
}

}  // namespace tapline
