#include "modules/networks/dystal/patches.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace tapline {
namespace {

/// A lowered vigilance means noisy training. Unless each inverted UCS is averaged away, it makes a stray
/// patch that a noisy cue may fit best, and recall gets worse with more presentations.
double us_tolerance_of(const Parameters& parameters) {
  if (parameters.real("us_tolerance") >= 0) return parameters.real("us_tolerance");
  return parameters.real("vigilance") < 1 ? 1 : 0;
}

}  // namespace

Patches::Patches(const Setup& setup)
    : fields_(setup.ports.at("cs"), setup.ports.at("us").shape, setup.parameters.whole("field")),
      us_frames_(setup.ports.at("us").frames),
      precision_(fields_.windows(), Bits{8}),
      metric_(metric_of(setup.parameters)),
      high_(threshold_of(setup.parameters, "vigilance")),
      low_(threshold_of(setup.parameters, "low_vigilance")),
      recall_threshold_(threshold_of(setup.parameters, "recall_threshold")),
      us_tolerance_(us_tolerance_of(setup.parameters) * full_level),
      scaled_(setup.parameters.is_on("scaled")) {
  while (by_field_.size() < fields_.size()) by_field_.push_back({FrameIndex{fields_.windows(), metric_}});
}

std::span<const Neuron> Patches::owners_of(std::size_t field, const Patch& patch) const {
  return patch.owners.empty() ? fields_.neurons(field) : patch.owners;
}

template <typename Visit>
void Patches::for_owners(std::size_t field, const Patch& patch, Visit visit) const {
  const Target first(*us_frames_, patch.first_us);
  const std::span<const Neuron> owners = owners_of(field, patch);
  for (std::size_t at = 0; at < owners.size(); ++at) {
    visit(owners[at], first[owners[at]] + (patch.drift.empty() ? 0 : patch.drift[at] / patch.cs.count()));
  }
}

Score Patches::score_in_tier(std::size_t field, FrameId window, Slot slot, Score of_tier) const {
  if (metric_ != Metric::manhattan) return of_tier;
  return fields_.windows().score(metric_, window, by_field_[field].index[slot]);
}

void Patches::visit_best_first(std::size_t field, FrameId window, Score least, const TierVisitor& visit) {
  auto& [index, patches] = by_field_[field];
  std::uint32_t tiers = 0;
  const auto visit_tier = [&](Score score) {
    std::ranges::sort(tier_, {}, [&](Slot slot) { return patches[slot].lesson; });
    return visit(++tiers, score, tier_);
  };
  const Match match = index.best(window, least);
  tier_.assign(match.winners.begin(), match.winners.end());
  if (tier_.empty() || visit_tier(match.score) || least == Score::identical) return;

  // Some neurons own none of the best patches.
  const auto rank_of = [&](Score score, Slot slot) {
    if (metric_ != Metric::manhattan) return static_cast<std::int64_t>(score);
    return -std::int64_t{fields_.windows().fit(metric_, window, index[slot]).distance};
  };
  const std::int64_t top = rank_of(match.score, tier_.front());
  std::vector<std::tuple<std::int64_t, Score, Slot>> rest;
  for (const auto& [score, slot] : index.reaching(window, least))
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
  free_unheld_windows();
  Changes changes;
  findings_.assign(us_frames_->pixels() + 1, {});
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    learn_in(field, fields_.view(field, cs), us, changes);
  }
  count_ += changes.created;
  ++lessons_;
  return changes;
}

/// A P_m below T_L counts as none, since both lead to a new patch.
void Patches::find_matches(std::size_t field, FrameId window, const Target& target) {
  std::size_t unserved = fields_.neurons(field).size();
  visit_best_first(field, window, low_, [&](std::uint32_t number, Score score, std::span<const Slot> tier) {
    for (const Slot slot : tier) {
      const Score own = score_in_tier(field, window, slot, score);
      for_owners(field, by_field_[field].patches[slot], [&](Neuron neuron, double ucs) {
        Finding& finding = findings_[neuron];
        if (finding.best_tier == 0) finding.best_tier = number;
        if (finding.score != Score::none || std::abs(ucs - target[neuron]) > us_tolerance_) return;
        finding.tier = number;
        finding.score = own;
        finding.patch = slot;
        --unserved;
      });
    }
    return unserved == 0;
  });
}

void Patches::learn_in(std::size_t field, FrameId window, FrameId us, Changes& changes) {
  const Target target(*us_frames_, us);
  find_matches(field, window, target);

  std::map<Slot, std::vector<Neuron>> updating;
  std::vector<Neuron> creating;
  for (const Neuron neuron : fields_.neurons(field)) {
    const Finding& finding = findings_[neuron];
    if (finding.score >= high_) {
      ++changes.updated;
      if (averages()) updating[finding.patch].push_back(neuron);
    } else if (finding.score == Score::none || finding.tier > finding.best_tier) {
      creating.push_back(neuron);
    }
  }

  for (const auto& [slot, neurons] : updating) update(field, slot, neurons, window, target);
  if (creating.empty()) return;
  changes.created += creating.size();
  Patch patch{RunningMean{window}, us, lessons_};
  if (creating.size() < fields_.neurons(field).size()) patch.owners = std::move(creating);
  add(field, std::move(patch));
}

void Patches::update(std::size_t field, Slot slot, std::span<const Neuron> neurons, FrameId window,
                     const Target& target) {
  auto& [index, patches] = by_field_[field];
  if (neurons.size() < owners_of(field, patches[slot]).size()) slot = split(field, slot, neurons);
  Patch& patch = patches[slot];
  patch.cs.merge(window, precision_);
  index.replace(slot, patch.cs.frame());

  const Target first(*us_frames_, patch.first_us);
  for (std::size_t at = 0; at < neurons.size(); ++at) {
    const int difference = target[neurons[at]] - first[neurons[at]];
    if (difference == 0) continue;
    patch.drift.resize(neurons.size());
    patch.drift[at] += difference;
  }
}

/// Gives `leaving` a copy of their own, and returns its slot.
Slot Patches::split(std::size_t field, Slot slot, std::span<const Neuron> leaving) {
  Patch& patch = by_field_[field].patches[slot];
  Patch left{patch.cs.copy(), patch.first_us, patch.lesson};
  std::vector<Neuron> staying;
  std::vector<double> staying_drift;
  const std::span<const Neuron> owners = owners_of(field, patch);
  for (std::size_t at = 0; at < owners.size(); ++at) {
    const bool leaves = std::ranges::binary_search(leaving, owners[at]);
    (leaves ? left.owners : staying).push_back(owners[at]);
    if (!patch.drift.empty()) (leaves ? left.drift : staying_drift).push_back(patch.drift[at]);
  }
  patch.owners = std::move(staying);
  patch.drift = std::move(staying_drift);
  return add(field, std::move(left));
}

Slot Patches::add(std::size_t field, Patch patch) {
  auto& [index, patches] = by_field_[field];
  return index.add(patches.emplace_back(std::move(patch)).cs.frame());
}

/// Leaves in `outputs` the sum of each neuron's UCS values that tie.
void Patches::excite(std::size_t field, FrameId window, Excitation& excitation) {
  const std::vector<Patch>& patches = by_field_[field].patches;
  std::size_t unserved = fields_.neurons(field).size();
  visit_best_first(
      field, window, recall_threshold_, [&](std::uint32_t number, Score score, std::span<const Slot> tier) {
        if (!excitation.winner) excitation.winner = static_cast<std::uint32_t>(patches[tier.front()].lesson);
        for (const Slot slot : tier) {
          const double similarity = similarity_of(metric_, score_in_tier(field, window, slot, score));
          for_owners(field, patches[slot], [&](Neuron neuron, double ucs) {
            Finding& finding = findings_[neuron];
            if (finding.ties == 0) {
              --unserved;
              finding.best_tier = number;
              finding.similarity = similarity;
            }
            if (finding.best_tier != number) return;
            ++finding.ties;
            excitation.outputs[neuron] += ucs;
          });
        }
        return unserved == 0;
      });
}

/// The usual case: all neurons share one of the best patches, so none has to look further.
bool Patches::recall_from_best(FrameId cs, Excitation& excitation) {
  if (fields_.size() > 1) return false;
  auto& [index, patches] = by_field_[0];
  const Match match = index.best(fields_.view(0, cs), recall_threshold_);
  const auto drifts = [&](Slot slot) { return !patches[slot].drift.empty(); };
  if (match.winners.empty() || std::ranges::any_of(match.winners, drifts)) return false;
  if (metric_ == Metric::manhattan && match.winners.size() > 1) return false;  // Their scores may differ.
  const Patch& shared = patches[match.winners.front()];
  if (!shared.owners.empty()) return false;

  Levels& outputs = excitation.outputs;
  Target(*us_frames_, shared.first_us).copy_to(outputs);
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
  free_unheld_windows();
  if (recall_from_best(cs, excitation)) return true;
  Levels& outputs = excitation.outputs;
  findings_.assign(us_frames_->pixels() + 1, {});
  outputs.assign(findings_.size(), 0);
  excitation.winner.reset();
  for (std::size_t field = 0; field < fields_.size(); ++field)
    excite(field, fields_.view(field, cs), excitation);

  double similarities = 0;
  for (std::size_t neuron = 0; neuron < outputs.size(); ++neuron) {
    if (findings_[neuron].ties > 1) outputs[neuron] /= findings_[neuron].ties;
    similarities += findings_[neuron].similarity;
  }
  excitation.match = static_cast<float>(similarities / static_cast<double>(outputs.size()));
  if (excitation.match < static_cast<float>(similarity_of(metric_, recall_threshold_))) return false;
  excitation.frame = round_levels(*us_frames_, outputs, all_shades);
  // The end flag is no shade, so a poor match does not dim it.
  for (std::size_t pixel = 0; scaled_ && pixel + 1 < outputs.size(); ++pixel) {
    outputs[pixel] *= findings_[pixel].similarity;
  }
  return true;
}

std::uint64_t Patches::shared_count() const {
  std::uint64_t count = 0;
  for (const Field& field : by_field_) count += field.patches.size();
  return count;
}

std::uint64_t Patches::largest_mean() const {
  std::uint32_t largest = 1;
  for (const Field& field : by_field_) {
    for (const Patch& patch : field.patches) largest = std::max(largest, patch.cs.count());
  }
  return largest;
}

}  // namespace tapline
