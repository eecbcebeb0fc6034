#pragma once

#include <span>
#include <vector>

#include "modules/comparators/places/track.hpp"
#include "modules/core/signals.hpp"

namespace tapline {

/// The associations that a network offers in one step, and the places of all that it has ever offered.
/// A place belongs to one association, which is known here by its first place.
class Offers final : public FittingPlaces {
 public:
  struct Offer {
    Place association;
    FrameId frame;
  };

  /// Makes room for all the places learned. Call it before a step's first `add`.
  void cover(std::size_t places) { links_.resize(places); }
  /// Takes constant time, once the association's places are known.
  void add(std::span<const Place> places, FrameId frame);
  void end_step() { offers_.clear(); }

  std::span<const Offer> all() const { return offers_; }
  /// The offer of this step that has the place, or null.
  const Offer* find(Place place) const {
    const Place association = links_[place].association;
    if (association == no_place) return nullptr;
    const std::size_t position = links_[association].offer;
    const bool offered = position < offers_.size() && offers_[position].association == association;
    return offered ? &offers_[position] : nullptr;
  }
  bool fits(Place place) const override { return find(place) != nullptr; }
  void append_fitting(std::vector<Place>& places) const override;

 private:
  struct Link {
    Place association = no_place;
    Place next = no_place;
    std::uint32_t offer = 0;  ///< At a first place: its position in `offers_`, which may be stale.
  };

  std::vector<Link> links_;
  std::vector<Offer> offers_;
};

}  // namespace tapline
