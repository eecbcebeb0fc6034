#include "modules/places/place_vote.hpp"

namespace tapline {

void add_place_kinds(Registry& registry) {
  registry.add(place_comparator_kind());
  registry.add(place_tracker_kind());
}

}  // namespace tapline
