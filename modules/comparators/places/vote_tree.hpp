#pragma once

#include <map>
#include <span>
#include <vector>

#include "modules/comparators/places/offers.hpp"
#include "modules/comparators/places/place_vote.hpp"

namespace tapline {

/// Finds the places with the most votes without counting every vote. It is a trie: level i divides the places
/// by their key in network i. A search first follows only the keys on offer, then allows one network to
/// disagree, then two, and so on. If no place comes close, it scans all keys in a vector loop instead.
/// It is the host's shortcut, and no part of the hardware.
class VoteTree {
 public:
  /// A look-up takes about as long as counting this many votes.
  static constexpr std::uint64_t look_up_votes = 8;

  /// Assigns the keys of every network's offers.
  VoteTree(std::span<Offers> networks, std::size_t places);

  /// Nominates the places with the most votes, and returns those votes. Gives up, and nominates nothing, if
  /// that takes more than `budget` look-ups.
  std::optional<std::uint32_t> search(std::uint64_t budget, PlaceVote& vote);
  /// The look-ups that the last search spent on loose places, which a new tree would not need.
  std::uint64_t loose_work() const { return loose_work_; }

 private:
  struct Node {
    Offers::Key key = Offers::no_key;
    std::uint32_t begin = 0;  ///< Its places, in `order_`.
    std::uint32_t end = 0;
    std::uint32_t first_child = 0;
    std::uint32_t children = 0;
  };

  /// The votes of the networks before `level`.
  struct Tally {
    std::uint32_t level = 0;
    std::uint32_t votes = 0;
    std::uint32_t last_voter = 0;
  };

  struct Branch {
    std::uint32_t node;
    Tally tally;
  };

  struct Leader {
    Place place;
    std::uint32_t last_voter;
  };

  void split(std::uint32_t node, const std::vector<Offers::Key>& keys);
  bool count_loose();
  void count_newer(std::span<const Place> places, std::uint32_t network);
  bool search_tree();
  bool descend();
  bool scan();
  void branch(const Node& node, Tally tally);
  void count(Place place, Tally tally);
  void enter(Place place, Tally tally);
  /// The lowest place of each of a network's associations among those of a node.
  std::span<const Place> one_per_association(std::uint32_t node, std::uint32_t network);

  std::span<Offers> networks_;
  std::vector<Place> order_;
  std::vector<Node> nodes_;
  /// For each network, each place's key. Empty unless every key and every count of votes fits a byte.
  std::vector<std::vector<std::uint8_t>> byte_keys_;
  std::vector<std::uint8_t> byte_votes_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<Place>> samples_;
  std::size_t sampled_ = 0;  ///< The places in `samples_`.

  std::vector<const Offers::Division*> offered_;
  std::vector<std::uint32_t> votes_left_;  ///< From each level on: the networks that offer something.
  std::vector<Branch> pending_;
  std::vector<Leader> leaders_;
  std::vector<std::uint32_t> newer_votes_;  ///< For each place after those of the tree.
  bool was_far_ = false;                    ///< The trie did not finish the last search.
  std::uint32_t best_ = 0;
  std::uint32_t wanted_ = 0;  ///< The search skips what cannot reach this many votes.
  std::uint64_t work_ = 0;
  std::uint64_t budget_ = 0;
  std::uint64_t loose_work_ = 0;
};

}  // namespace tapline
