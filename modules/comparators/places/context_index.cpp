#include "modules/comparators/places/context_index.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace tapline {
namespace {

/// The values that `MinimumTree::for_each_first` needs.
template <typename ItemAt>
std::vector<std::uint32_t> last_repeats(std::size_t size, ItemAt item_at) {
  std::unordered_map<std::uint64_t, std::uint32_t> latest;
  std::vector<std::uint32_t> repeats(size);
  for (std::uint32_t at = 0; at < size; ++at) repeats[at] = std::exchange(latest[item_at(at)], at + 1);
  return repeats;
}

}  // namespace

ContextIndex::ContextIndex(const PlaceMap& map, Offers& offers, const PatternNumbers& pattern_of)
    : order_(map.size()), positions_(map.size()) {
  const std::vector<Offers::Key> keys = offers.assign_keys(size());
  key_starts_.resize(std::size_t{std::ranges::max(keys)} + 2);
  for (const Offers::Key key : keys) ++key_starts_[key + 1];
  std::partial_sum(key_starts_.begin(), key_starts_.end(), key_starts_.begin());
  sort(map, keys);

  std::vector<std::uint32_t> complements;
  for (const Place place : order_) {
    const Place before = map.before(place);
    const Place next = map.after(place);
    predecessors_.push_back(before == no_place ? 0 : positions_[before] + 1);
    next_keys_.push_back(next == no_place ? no_successor : keys[next]);
    complements.push_back(~place);
  }
  lowest_ = MinimumTree{order_};
  highest_ = MinimumTree{complements};
  next_key_repeats_ = MinimumTree{last_repeats(size(), [&](std::uint32_t at) { return next_keys_[at]; })};
  answer_repeats_ = MinimumTree{last_repeats(size(), [&](std::uint32_t at) {
    return std::uint64_t{offers.association_of(order_[at])} << 32U | pattern_of(order_[at]);
  })};
}

/// Prefix doubling: each round sorts by twice as much context. A suffix sorter cannot follow cycles.
void ContextIndex::sort(const PlaceMap& map, const std::vector<Offers::Key>& keys) {
  std::vector<Place> earlier(size());
  for (Place place = 0; place < size(); ++place) earlier[place] = map.before(place);
  std::vector<Place> twice_earlier(size());
  std::vector<std::uint32_t> values(size());
  for (std::size_t contexts = refine(keys), before = 0; contexts > before && contexts < size();) {
    for (Place place = 0; place < size(); ++place) {
      const bool has_earlier = earlier[place] != no_place;
      values[place] = has_earlier ? positions_[earlier[place]] + 1 : 0;
      twice_earlier[place] = has_earlier ? earlier[earlier[place]] : no_place;
    }
    earlier.swap(twice_earlier);
    before = std::exchange(contexts, refine(values));
  }
}

/// Sorts the places that tie so far by a value of at most `size()`, with two counting sorts. Returns the
/// number of distinct contexts.
std::size_t ContextIndex::refine(const std::vector<std::uint32_t>& values) {
  std::vector<std::uint32_t> cursors(size() + 2);
  for (const std::uint32_t value : values) ++cursors[value + 1];
  std::partial_sum(cursors.begin(), cursors.end(), cursors.begin());
  std::vector<Place> by_value(size());
  for (Place place = 0; place < size(); ++place) by_value[cursors[values[place]]++] = place;
  std::iota(cursors.begin(), cursors.end(), 0);
  for (const Place place : by_value) order_[cursors[positions_[place]]++] = place;

  std::size_t contexts = 0;
  std::uint32_t start = 0;
  std::pair<std::uint32_t, std::uint32_t> last;
  for (std::uint32_t at = 0; at < size(); ++at) {
    const std::pair context{positions_[order_[at]], values[order_[at]]};
    if (at == 0 || context != last) {
      start = at;
      last = context;
      ++contexts;
    }
    positions_[order_[at]] = start;
  }
  return contexts;
}

ContextIndex::Range ContextIndex::after(Range range, Offers::Key key) const {
  const auto start = predecessors_.begin();
  const auto last = start + key_starts_[key + 1];
  const auto begin = std::upper_bound(start + key_starts_[key], last, range.begin);
  const auto end = std::upper_bound(begin, last, range.end);
  return {static_cast<std::uint32_t>(begin - start), static_cast<std::uint32_t>(end - start)};
}

// One leaf is spare, so that a search may start just past the last value.
ContextIndex::MinimumTree::MinimumTree(std::span<const std::uint32_t> values)
    : leaves_(std::bit_ceil(values.size() + 1)), nodes_(2 * leaves_) {
  std::ranges::copy(values, &nodes_[leaves_]);
  for (std::size_t node = leaves_ - 1; node > 0; --node)
    nodes_[node] = std::min(nodes_[2 * node], nodes_[2 * node + 1]);
}

std::uint32_t ContextIndex::MinimumTree::least(Range range) const {
  std::uint32_t least = 0xffffffffU;
  for (std::size_t left = leaves_ + range.begin, right = leaves_ + range.end; left < right;
       left = (left + 1) / 2, right /= 2) {
    least = std::min({least, nodes_[left], nodes_[right - 1]});
  }
  return least;
}

/// The spare leaves hold 0, so the search always ends.
std::size_t ContextIndex::MinimumTree::next_at_most(std::size_t from, std::uint32_t bound) const {
  std::size_t node = leaves_ + from;
  while (nodes_[node] > bound) node = (node + 1) >> std::countr_zero(node + 1);
  while (node < leaves_) node = 2 * node + (nodes_[2 * node] > bound ? 1 : 0);
  return node - leaves_;
}

}  // namespace tapline
