#include "modules/networks/mcpn/mcpn.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "modules/core/codebook.hpp"

namespace tapline {
namespace {

/// Black and white are exact at any precision, so they need no rounding.
Bits rounding_bits(const Setup& setup) {
  return setup.pixel_bits == Bits{1} && !Mcpn::averages(setup.parameters)
             ? Bits{8}
             : Bits{setup.parameters.whole("weight_bits")};
}

/// A frame that the dictionary did not know has no code, and so no neuron.
bool is_foreign(FrameId cs, const Codebook* codes) { return codes != nullptr && !codes->contains(cs); }

}  // namespace

Mcpn::Mcpn(const Setup& setup)
    : cs_codes_(setup.ports.at("cs").codes),
      cs_precision_(*setup.ports.at("cs").frames, rounding_bits(setup)),
      us_precision_(*setup.ports.at("us").frames, rounding_bits(setup)),
      cs_vigilance_(Likeness::of(cs_precision_.frames(), setup.parameters, "vigilance")),
      us_vigilance_(Likeness::of(us_precision_.frames(), setup.parameters, "us_vigilance")),
      recall_threshold_(cs_codes_ ? Score::identical : threshold_of(setup.parameters, "recall_threshold")),
      tags_places_(setup.parameters.is_on("places")),
      evicts_(setup.parameters.choice("when_full") == "evict"),
      capacity_{setup.parameters.whole("capacity"), setup.parameters.whole("association_capacity"),
                setup.parameters.whole("place_capacity")},
      hardware_(setup),
      competition_(cs_precision_.frames(), cs_vigilance_.metric) {}

Lesson Mcpn::learn(FrameId cs, FrameId us, Place place) {
  if (tags_places_ && capacity_.places > 0 && place >= capacity_.places) {
    ++refused_;
    return {};
  }
  if (tags_places_) size_.places = place + 1;
  if (is_foreign(cs, cs_codes_)) return {hardware_.search(neurons_.size())};
  cs = cs_precision_.round(cs);
  us = us_precision_.round(us);
  Cycles cycles = hardware_.search(neurons_.size());
  const Match match = competition_.best(cs, cs_vigilance_.threshold);
  if (match.winners.empty()) return grow_neuron(cs, us, place, cycles);

  const Slot winner = match.winners.front();
  Neuron& neuron = neurons_[winner];
  neuron.cs.merge(cs, cs_precision_);
  competition_.replace(winner, neuron.cs.frame());
  cycles +=
      hardware_.merge_cs(neuron.cs.count()) + hardware_.compare_associations(neuron.associations.size());

  if (const auto known = neuron.associations.find(us, us_vigilance_)) {
    Outgoing& association = neuron.associations[*known];
    association.us.merge(us, us_precision_);
    neuron.associations.changed(*known);
    return {cycles + hardware_.merge_us(association.us.count()) + tag(association, place), winner};
  }
  if (!make_room(0, cycles)) return {cycles, winner};
  const bool winner_was_evicted = neuron.associations.size() == 0;
  if (winner_was_evicted) return grow_neuron(cs, us, place, cycles);
  return {cycles + grow_association(neuron, us, place), winner};
}

Cycles Mcpn::recall(FrameId cs, Response& response) {
  const Match match =
      is_foreign(cs, cs_codes_) ? Match{} : competition_.best(cs_precision_.round(cs), recall_threshold_);
  for (const Slot winner : match.winners) {
    for (const Outgoing& association : neurons_[winner].associations) {
      response.associations.push_back({association.frame(), hardware_.fetch(), association.places});
    }
  }
  if (cs_codes_) std::ranges::reverse(response.associations);
  if (match.winners.empty()) {
    ++unknowns_;
  } else {
    response.winner = match.winners.front();
    response.match = static_cast<float>(similarity_of(cs_vigilance_.metric, match.score));
  }
  return hardware_.search(neurons_.size());
}

Lesson Mcpn::grow_neuron(FrameId cs, FrameId us, Place place, Cycles so_far) {
  if (!make_room(1, so_far)) return {so_far};
  Slot slot = 0;
  if (vacant_.empty() || neurons_.size() < ring()) {
    slot = competition_.add(cs);
    neurons_.push_back({RunningMean{cs}});
  } else {
    slot = vacant_.front();
    vacant_.pop_front();
    competition_.replace(slot, cs);
    neurons_[slot].cs = RunningMean{cs};
  }
  by_age_.push_back(slot);
  ++size_.frames;
  return {so_far + hardware_.write_neuron() + grow_association(neurons_[slot], us, place), slot};
}

Cycles Mcpn::grow_association(Neuron& neuron, FrameId us, Place place) {
  most_associations_ = std::max(most_associations_, ++size_.associations);
  return hardware_.write_association() + tag(neuron.associations.add({RunningMean{us}}), place);
}

Cycles Mcpn::tag(Outgoing& association, Place place) {
  if (!tags_places_) return {};
  association.places.push_back(place);
  return hardware_.write_place();
}

bool Mcpn::make_room(std::uint64_t neurons, Cycles& cycles) {
  const auto exceeds = [](std::uint64_t needed, std::uint64_t limit) { return limit != 0 && needed > limit; };
  while (exceeds(size_.frames + neurons, capacity_.frames) ||
         exceeds(size_.associations + 1, capacity_.associations)) {
    if (!evicts_) {
      ++refused_;
      return false;
    }
    const Slot oldest = by_age_.front();
    by_age_.pop_front();
    MatchList<Outgoing>& associations = neurons_[oldest].associations;
    cycles += hardware_.evict(associations.size());
    evicted_ += associations.size();
    size_.associations -= associations.size();
    --size_.frames;
    associations.clear();
    competition_.replace(oldest, no_frame);
    vacant_.push_back(oldest);
  }
  return true;
}

Capacity Mcpn::built() const {
  return {std::max<std::uint64_t>(capacity_.frames, neurons_.size()),
          std::max(capacity_.associations, most_associations_),
          tags_places_ ? std::max(capacity_.places, size_.places) : 0};
}

Statistics Mcpn::statistics() const {
  return {{"neurons", size_.frames},
          {"associations", size_.associations},
          {"searches", hardware_.searches()},
          {"unknowns", unknowns_},
          {"refused", refused_},
          {"evicted", evicted_}};
}

std::vector<std::string> Mcpn::warnings() const {
  if (refused_ > 0) return {fmt::format("full, so it refused {} associations", refused_)};
  if (evicted_ > 0) return {fmt::format("full, so it evicted {} associations", evicted_)};
  return {};
}

void Mcpn::list_frames(HeldFrames& held) const {
  // An evicted neuron's mean is still saved.
  for (const Neuron& neuron : neurons_) {
    held.add(neuron.cs.frame());
    for (const Outgoing& association : neuron.associations) held.add(association.frame());
  }
}

State Mcpn::save() const {
  std::vector<const RunningMean*> incoming;
  std::vector<const RunningMean*> outgoing;
  Wholes set_sizes;
  Wholes place_counts;
  Wholes places;
  for (const Neuron& neuron : neurons_) {
    incoming.push_back(&neuron.cs);
    set_sizes.push_back(neuron.associations.size());
    for (const Outgoing& association : neuron.associations) {
      outgoing.push_back(&association.us);
      place_counts.push_back(association.places.size());
      places.insert(places.end(), association.places.begin(), association.places.end());
    }
  }
  // Each slot appears once: first those in use, oldest first, and then the vacant ones.
  Wholes order(by_age_.begin(), by_age_.end());
  order.insert(order.end(), vacant_.begin(), vacant_.end());

  State state;
  RunningMean::save(state, "cs", cs_precision_.frames().pixels(), incoming);
  RunningMean::save(state, "us", us_precision_.frames().pixels(), outgoing);
  state.arrays["set_sizes"] = std::move(set_sizes);
  state.arrays["place_counts"] = std::move(place_counts);
  state.arrays["places"] = std::move(places);
  state.arrays["order"] = std::move(order);
  return state;
}

void Mcpn::load(const State& state) {
  std::vector<RunningMean> incoming = RunningMean::load(state, "cs", cs_precision_.frames().pixels());
  std::vector<RunningMean> outgoing = RunningMean::load(state, "us", us_precision_.frames().pixels());
  const auto& set_sizes = state.get<Wholes>("set_sizes");
  const auto& place_counts = state.get<Wholes>("place_counts");
  const auto& order = state.get<Wholes>("order");
  std::span<const std::uint64_t> places = state.get<Wholes>("places");
  State::require(set_sizes.size() == incoming.size() && order.size() == incoming.size() &&
                 place_counts.size() == outgoing.size());

  std::vector<Neuron> saved;
  for (std::size_t slot = 0; slot < incoming.size(); ++slot) {
    State::require(incoming[slot].frame() != no_frame &&
                   set_sizes[slot] <= outgoing.size() - size_.associations);
    Neuron& neuron = saved.emplace_back(Neuron{std::move(incoming[slot])});
    for (; neuron.associations.size() < set_sizes[slot]; ++size_.associations) {
      const std::uint64_t count = place_counts[size_.associations];
      State::require(count <= places.size());
      const auto own = places.first(count);
      neuron.associations.add({std::move(outgoing[size_.associations]), {own.begin(), own.end()}});
      if (count > 0) size_.places = std::max(size_.places, own.back() + 1);
      places = places.subspan(count);
    }
  }

  std::vector<bool> listed(order.size());
  for (const std::uint64_t slot : order) {
    State::require(slot < listed.size() && !listed[slot]);
    listed[slot] = true;
    (set_sizes[slot] > 0 ? by_age_ : vacant_).push_back(static_cast<Slot>(slot));
  }
  size_.frames = by_age_.size();
  most_associations_ = size_.associations;
  require_room(size_.frames, capacity_.frames, "capacity");
  require_room(size_.associations, capacity_.associations, "association_capacity");
  require_room(size_.places, capacity_.places, "place_capacity");
  restore_slots(std::move(saved), order);
}

void Mcpn::restore_slots(std::vector<Neuron> saved, const Wholes& order) {
  const std::uint64_t slots = saved.size();
  const auto out_of_turn = [&](std::uint64_t slot, std::uint64_t next) { return next != (slot + 1) % slots; };
  const bool fits_ring =
      slots == 0 || slots == ring() || (slots < ring() && order.front() + by_age_.size() == slots);
  if (fits_ring && std::ranges::adjacent_find(order, out_of_turn) == order.end()) {
    std::ranges::move(saved, std::back_inserter(neurons_));
  } else {
    // The memory was saved with another capacity, so its neurons are renumbered from the oldest.
    for (Slot& slot : by_age_) {
      neurons_.push_back(std::move(saved[slot]));
      slot = static_cast<Slot>(neurons_.size() - 1);
    }
    vacant_.clear();
  }
  for (const Neuron& neuron : neurons_) {
    const Slot slot = competition_.add(neuron.cs.frame());
    if (neuron.associations.size() == 0) competition_.replace(slot, no_frame);
  }
}

}  // namespace tapline
