#pragma once

#include <span>
#include <vector>

#include "modules/core/signals.hpp"

namespace tapline {

/// The host's copy of one network's associations: the places of each, and which of them are on offer in the
/// current step. A place belongs to one association, and learning only appends to an association's places.
class Offers {
 public:
  /// A *key* numbers a group of associations that were offered together, which normally means one CS. The
  /// indexes sort places by key.
  using Key = std::uint32_t;
  static constexpr Key no_key = 0;

  /// The places on offer, as an index sees them.
  struct Division {
    std::vector<Key> keys;                      ///< Those whose places are all on offer, in rising order.
    std::vector<std::span<const Place>> loose;  ///< The other places on offer.
  };

  /// Offers an association, in time proportional to its new places. Throws as `check_places` does. Returns
  /// false, and offers nothing, if it shares a place with another association.
  bool add(std::span<const Place> places, FrameId frame, std::uint64_t learned);
  /// For a module that keeps no lists of its own: adds a place to an association, or to a new one if
  /// `association` is 0, and returns that association's number.
  std::uint32_t append(std::uint32_t association, Place place);
  void offer(std::uint32_t association, FrameId frame);
  void end_step();
  void list_frames(HeldFrames& held) const {
    for (const std::uint32_t association : offered_) held.add(associations_[association].frame);
  }

  /// The numbers of the associations on offer.
  std::span<const std::uint32_t> offered() const { return offered_; }
  std::span<const Place> places(std::uint32_t association) const;
  /// 0 if no association is known to have the place.
  std::uint32_t association_of(Place place) const { return place < owners_.size() ? owners_[place] : 0; }
  bool has(Place place) const { return associations_[association_of(place)].step == step_; }
  /// The frame that a place on offer was offered with.
  FrameId frame_at(Place place) const { return associations_[association_of(place)].frame; }

  /// Groups the associations afresh, and returns the key of each of the `learned` places.
  std::vector<Key> assign_keys(std::size_t learned);
  /// Whether `assign_keys` would now leave fewer places loose.
  bool keys_are_stale() const { return stale_; }
  /// Call it after the step's last offer.
  const Division& divide();

 private:
  struct Association {
    std::vector<Place> places{};  ///< Left empty while there is only the first, which saves an allocation.
    Place first = 0;
    FrameId frame = no_frame;
    std::uint64_t step = 0;  ///< The latest in which it was offered.
    Key key = no_key;
    std::uint32_t keyed = 0;  ///< How many places it had when it got its key.
  };

  struct Group {
    std::uint32_t associations = 0;
    std::uint32_t offered = 0;  ///< Scratch for `divide`.
  };

  std::vector<Association> associations_{1};  ///< Number 0 is never offered.
  std::vector<std::uint32_t> owners_;
  std::vector<std::uint32_t> offered_;
  std::vector<Group> groups_{1};  ///< By key.
  Division division_;
  std::uint64_t step_ = 1;
  bool stale_ = true;
};

/// Throws InputError unless the places rise and are all below `learned`.
void check_places(std::span<const Place> places, std::uint64_t learned);

}  // namespace tapline
