#include "modules/comparators/places/offers.hpp"

#include "modules/comparators/places/place_vote.hpp"

namespace tapline {

void Offers::add(std::span<const Place> places, FrameId frame) {
  // Learning only ever appends to an association's places, so a known last place means a known list.
  const bool known = !places.empty() && places.front() <= places.back() && places.back() < links_.size() &&
                     links_[places.back()].association == places.front();
  if (!known) {
    check_places(places, links_.size());
    for (std::size_t position = 0; position < places.size(); ++position) {
      links_[places[position]].association = places.front();
      links_[places[position]].next = position + 1 < places.size() ? places[position + 1] : no_place;
    }
  }
  links_[places.front()].offer = static_cast<std::uint32_t>(offers_.size());
  offers_.push_back({places.front(), frame});
}

void Offers::append_fitting(std::vector<Place>& places) const {
  for (const Offer& offer : offers_) {
    for (Place place = offer.association; place != no_place; place = links_[place].next)
      places.push_back(place);
  }
}

}  // namespace tapline
