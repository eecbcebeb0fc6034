#include <algorithm>

#include "modules/networks/mcpn/mcpn.hpp"

namespace tapline {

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
  // Every slot once: the living neurons from the oldest, then the vacant slots.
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
    // They were not a ring of this size, so they are renumbered from the oldest.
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
