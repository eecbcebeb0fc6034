#include "modules/comparators/places/vote_tree.hpp"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <unordered_map>

namespace tapline {
namespace {

/// A node with this few places is not divided.
constexpr std::uint32_t leaf_places = 4;
/// A scan compares about this many keys in the time of one look-up.
constexpr std::uint64_t scanned_per_look_up = 256;
/// For each network, the look-ups that the trie may take even where a scan would be quicker.
constexpr std::uint64_t least_look_ups = 16;
constexpr std::uint32_t largest_byte = 255;

/// One network's key for each place, and a key that it offers.
struct KeyColumn {
  const std::uint8_t* keys;
  std::uint8_t offered;
};

/// Several columns share each load and store of the votes.
template <typename... Columns>
void add_matches(std::span<std::uint8_t> votes, Columns... columns) {
  for (std::size_t place = 0; place < votes.size(); ++place)
    votes[place] =
        static_cast<std::uint8_t>((votes[place] + ... + (columns.keys[place] == columns.offered ? 1 : 0)));
}

}  // namespace

VoteTree::VoteTree(std::span<Offers> networks, std::size_t places)
    : networks_(networks),
      order_(places),
      nodes_{{.end = static_cast<std::uint32_t>(places)}},
      offered_(networks.size()),
      votes_left_(networks.size() + 1) {
  std::iota(order_.begin(), order_.end(), 0);
  std::uint32_t node = 0;
  for (Offers& network : networks) {
    const std::vector<Offers::Key> keys = network.assign_keys(places);
    for (const std::size_t level_end = nodes_.size(); node < level_end; ++node) split(node, keys);
    if (std::ranges::max(keys) <= largest_byte) byte_keys_.emplace_back(keys.begin(), keys.end());
  }
  if (byte_keys_.size() < networks.size() || networks.size() > largest_byte) byte_keys_.clear();
}

void VoteTree::split(std::uint32_t node, const std::vector<Offers::Key>& keys) {
  const std::uint32_t begin = nodes_[node].begin;
  const std::uint32_t end = nodes_[node].end;
  if (end - begin <= leaf_places) return;
  const std::span<Place> places = std::span{order_}.subspan(begin, end - begin);
  const auto key_of = [&](Place place) { return keys[place]; };
  if (!std::ranges::is_sorted(places, {}, key_of)) std::ranges::sort(places, {}, key_of);
  nodes_[node].first_child = static_cast<std::uint32_t>(nodes_.size());
  for (std::uint32_t at = begin; at < end; ++at) {
    if (at == begin || keys[order_[at]] != nodes_.back().key) {
      nodes_.push_back({.key = keys[order_[at]], .begin = at});
      ++nodes_[node].children;
    }
    nodes_.back().end = at + 1;
  }
}

std::optional<std::uint32_t> VoteTree::search(std::uint64_t budget, PlaceVote& vote) {
  std::uint64_t keys = 0;
  for (std::size_t level = networks_.size(); level-- > 0;) {
    offered_[level] = &networks_[level].divide();
    keys += offered_[level]->keys.size();
    votes_left_[level] = votes_left_[level + 1] + (networks_[level].offered().empty() ? 0 : 1);
  }
  leaders_.clear();
  best_ = wanted_ = 0;
  budget_ = budget;
  if (!count_loose()) return std::nullopt;
  const std::uint64_t scan_work = keys * order_.size() / scanned_per_look_up;
  const bool can_scan = !byte_keys_.empty() && scan_work < budget;
  // A cue that was too far for the trie in the last step is likely to stay so.
  if (can_scan)
    budget_ = std::min(budget, work_ + (was_far_ ? 0 : scan_work) + least_look_ups * networks_.size());
  was_far_ = !search_tree();
  if (was_far_) {
    budget_ = budget;
    if (!can_scan || !scan()) return std::nullopt;
  }
  for (const auto [place, last_voter] : leaders_) vote.nominate(place, networks_[last_voter].frame_at(place));
  return best_;
}

/// The tree would miss a vote for these places, so they are counted in full.
bool VoteTree::count_loose() {
  const auto older_part = [this](std::span<const Place> loose) {
    return loose.first(std::ranges::lower_bound(loose, order_.size()) - loose.begin());
  };
  std::uint64_t older = 0;
  std::uint64_t all = 0;
  for (const Offers::Division* offered : offered_) {
    for (const std::span<const Place> loose : offered->loose) {
      older += older_part(loose).size();
      all += loose.size();
    }
  }
  loose_work_ = older * networks_.size() + (all - older) / look_up_votes;
  if (loose_work_ > budget_) return false;
  newer_votes_.clear();
  for (std::uint32_t network = 0; network < networks_.size(); ++network) {
    for (const std::span<const Place> loose : offered_[network]->loose) {
      const std::span<const Place> in_tree = older_part(loose);
      for (const Place place : in_tree) count(place, {});
      count_newer(loose.subspan(in_tree.size()), network);
    }
  }
  work_ = loose_work_;
  return true;
}

/// Every vote for a place that is newer than the tree is loose, so adding those up gives its votes.
void VoteTree::count_newer(std::span<const Place> places, std::uint32_t network) {
  if (places.empty()) return;
  newer_votes_.resize(std::max(newer_votes_.size(), places.back() - order_.size() + 1));
  for (const Place place : places) {
    const std::uint32_t votes = ++newer_votes_[place - order_.size()];
    if (votes >= best_) enter(place, {.votes = votes, .last_voter = network});
  }
}

bool VoteTree::search_tree() {
  for (wanted_ = votes_left_[0]; wanted_ > 0; --wanted_) {
    if (!descend()) return false;
    if (best_ >= wanted_) break;
  }
  return true;
}

bool VoteTree::scan() {
  std::vector<KeyColumn> columns;
  columns.reserve(networks_.size());
  for (std::size_t level = 0; level < networks_.size(); ++level) {
    for (const Offers::Key key : offered_[level]->keys)
      columns.push_back({byte_keys_[level].data(), static_cast<std::uint8_t>(key)});
  }
  byte_votes_.assign(order_.size(), 0);
  std::span<const KeyColumn> left = columns;
  for (; left.size() >= 4; left = left.subspan(4))
    add_matches(byte_votes_, left[0], left[1], left[2], left[3]);
  for (const KeyColumn column : left) add_matches(byte_votes_, column);
  std::uint8_t most = 0;
  for (const std::uint8_t votes : byte_votes_) most = most > votes ? most : votes;
  if (most == 0 || most < best_) return true;
  wanted_ = most;
  const std::string_view votes{reinterpret_cast<const char*>(byte_votes_.data()), byte_votes_.size()};
  const auto leading = static_cast<char>(most);
  for (std::size_t at = votes.find(leading); at < votes.size(); at = votes.find(leading, at + 1)) {
    if (work_ > budget_) return false;
    count(static_cast<Place>(at), {});
  }
  return true;
}

bool VoteTree::descend() {
  pending_.assign(1, {});
  while (!pending_.empty() && work_ <= budget_) {
    const auto [number, tally] = pending_.back();
    pending_.pop_back();
    const Node& node = nodes_[number];
    if (node.end - node.begin <= leaf_places) {
      for (std::uint32_t at = node.begin; at < node.end; ++at) count(order_[at], tally);
    } else if (votes_left_[tally.level] == 0) {
      for (const Place place : one_per_association(number, tally.last_voter)) enter(place, tally);
    } else {
      branch(node, tally);
    }
  }
  return pending_.empty();
}

void VoteTree::branch(const Node& node, Tally tally) {
  const std::vector<Offers::Key>& keys = offered_[tally.level]->keys;
  const std::span<const Node> children = std::span{nodes_}.subspan(node.first_child, node.children);
  const Tally with_vote{tally.level + 1, tally.votes + 1, tally.level};
  const Tally without{tally.level + 1, tally.votes, tally.last_voter};
  const auto number_of = [&](const Node& child) {
    return static_cast<std::uint32_t>(&child - nodes_.data());
  };
  if (without.votes + votes_left_[without.level] >= wanted_) {
    work_ += children.size();
    for (const Node& child : children)
      pending_.push_back(
          {number_of(child), std::ranges::binary_search(keys, child.key) ? with_vote : without});
    return;
  }
  work_ += keys.size();
  for (const Offers::Key key : keys) {
    const auto child = std::ranges::lower_bound(children, key, {}, &Node::key);
    if (child != children.end() && child->key == key) pending_.push_back({number_of(*child), with_vote});
  }
}

void VoteTree::count(Place place, Tally tally) {
  const std::uint32_t needed = std::max(wanted_, best_);
  for (; votes_left_[tally.level] > 0; ++tally.level) {
    ++work_;
    if (networks_[tally.level].has(place)) {
      ++tally.votes;
      tally.last_voter = tally.level;
    } else if (tally.votes + votes_left_[tally.level + 1] < needed) {
      return;
    }
  }
  enter(place, tally);
}

void VoteTree::enter(Place place, Tally tally) {
  ++work_;
  if (tally.votes > best_) leaders_.clear();
  if (tally.votes >= best_) leaders_.push_back({place, tally.last_voter});
  best_ = std::max(best_, tally.votes);
}

std::span<const Place> VoteTree::one_per_association(std::uint32_t node, std::uint32_t network) {
  if (const auto known = samples_.find({node, network}); known != samples_.end()) return known->second;
  // This bounds the memory, whatever the cues.
  if (sampled_ > networks_.size() * order_.size()) {
    samples_.clear();
    sampled_ = 0;
  }
  std::unordered_map<std::uint32_t, Place> lowest;
  for (std::uint32_t at = nodes_[node].begin; at < nodes_[node].end; ++at) {
    Place& place = lowest.try_emplace(networks_[network].association_of(order_[at]), no_place).first->second;
    place = std::min(place, order_[at]);
  }
  std::vector<Place>& sample = samples_[{node, network}];
  for (const auto& [association, place] : lowest) sample.push_back(place);
  sampled_ += sample.size();
  return sample;
}

}  // namespace tapline
