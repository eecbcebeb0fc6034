#include "modules/comparators/places/offers.hpp"

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "modules/core/error.hpp"

namespace tapline {

bool Offers::add(std::span<const Place> places, FrameId frame, std::uint64_t learned) {
  std::uint32_t association = places.empty() ? 0 : association_of(places.front());
  const std::span<const Place> known = this->places(association);
  if (association != 0) {
    const bool extends = known.size() <= places.size() && known.back() == places[known.size() - 1];
    if (!extends || associations_[association].step == step_) return false;
  }
  if (association == 0 || places.size() > known.size()) {
    check_places(places.subspan(known.empty() ? 0 : known.size() - 1), learned);
    const std::span<const Place> added = places.subspan(known.size());
    if (std::ranges::any_of(added, [this](Place place) { return association_of(place) != 0; })) return false;
    for (const Place place : added) association = append(association, place);
  }
  offer(association, frame);
  return true;
}

std::uint32_t Offers::append(std::uint32_t association, Place place) {
  if (association == 0) {
    association = static_cast<std::uint32_t>(associations_.size());
    associations_.push_back({.first = place});
  } else {
    Association& grown = associations_[association];
    if (grown.places.empty()) grown.places.push_back(grown.first);
    grown.places.push_back(place);
  }
  if (owners_.size() <= place) owners_.resize(std::size_t{place} + 1);
  stale_ = true;
  return owners_[place] = association;
}

void Offers::offer(std::uint32_t association, FrameId frame) {
  associations_[association].step = step_;
  associations_[association].frame = frame;
  offered_.push_back(association);
}

void Offers::end_step() {
  offered_.clear();
  ++step_;
}

std::span<const Place> Offers::places(std::uint32_t association) const {
  const Association& own = associations_[association];
  if (own.places.empty()) return {&own.first, association == 0 ? 0U : 1U};
  return own.places;
}

std::vector<Offers::Key> Offers::assign_keys(std::size_t learned) {
  std::vector<Key> keys(learned, no_key);
  std::unordered_map<std::uint64_t, Key> key_of_step;
  groups_.assign(1, {});
  for (std::uint32_t number = 1; number < associations_.size(); ++number) {
    Association& association = associations_[number];
    const auto fresh = static_cast<Key>(groups_.size());
    association.key =
        association.step == 0 ? fresh : key_of_step.try_emplace(association.step, fresh).first->second;
    if (association.key == fresh) groups_.emplace_back();
    ++groups_[association.key].associations;
    association.keyed = static_cast<std::uint32_t>(places(number).size());
    for (const Place place : places(number)) keys[place] = association.key;
  }
  stale_ = false;
  return keys;
}

const Offers::Division& Offers::divide() {
  division_.keys.clear();
  division_.loose.clear();
  for (const std::uint32_t number : offered_) {
    const Key key = associations_[number].key;
    if (++groups_[key].offered == groups_[key].associations) division_.keys.push_back(key);
  }
  for (const std::uint32_t number : offered_) {
    const Association& association = associations_[number];
    const Group& group = groups_[association.key];
    const auto loose = places(number).subspan(group.offered == group.associations ? association.keyed : 0);
    if (!loose.empty()) division_.loose.push_back(loose);
  }
  for (const std::uint32_t number : offered_) groups_[associations_[number].key].offered = 0;
  std::ranges::sort(division_.keys);
  stale_ = stale_ || !division_.loose.empty();
  return division_;
}

void check_places(std::span<const Place> places, std::uint64_t learned) {
  if (places.empty() || places.back() >= learned ||
      std::ranges::adjacent_find(places, std::greater_equal{}) != places.end()) {
    throw InputError(
        "a network offers places that its comparator has not learned; the comparator's `place_capacity` is "
        "below the network's, or the loaded memory is damaged");
  }
}

}  // namespace tapline
