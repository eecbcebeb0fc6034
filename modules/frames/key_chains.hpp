#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace tapline {

constexpr std::uint32_t no_position = 0xffffffffU;

/// A list of keys, with a hash table that finds the positions of a key. It takes about 14 bytes per entry,
/// and keys may repeat. Neighbouring keys get neighbouring buckets, since handles are mostly used in order.
template <typename Key>
class KeyChains {
 public:
  std::uint32_t size() const { return static_cast<std::uint32_t>(links_.size()); }
  Key operator[](std::uint32_t position) const { return links_[position].key; }

  std::uint32_t append(Key key) {
    const std::uint32_t position = size();
    links_.push_back({key, no_position});
    if (position < heads_.size()) {
      link(position);
    } else {
      heads_.assign(std::max<std::size_t>(4, 2 * heads_.size()), no_position);
      for (std::uint32_t each = 0; each <= position; ++each) link(each);
    }
    return position;
  }

  void replace(std::uint32_t position, Key key) {
    std::uint32_t* from = &heads_[bucket(links_[position].key)];
    while (*from != position) from = &links_[*from].next;
    *from = links_[position].next;
    links_[position].key = key;
    link(position);
  }

  void clear() {
    links_.clear();
    std::ranges::fill(heads_, no_position);
  }

  /// A position of `key`, or `no_position`. `next` gives the others, in no particular order.
  std::uint32_t find(Key key) const { return heads_.empty() ? no_position : seek(heads_[bucket(key)], key); }
  std::uint32_t next(std::uint32_t position) const {
    return seek(links_[position].next, links_[position].key);
  }
  bool contains(Key key) const { return find(key) != no_position; }

 private:
  struct Link {
    Key key;
    std::uint32_t next;
  };

  std::size_t bucket(Key key) const {
    const auto value = static_cast<std::uint64_t>(key);
    const std::uint64_t lap = value >> std::countr_zero(heads_.size());
    return (value + (lap * 0x9e3779b97f4a7c15U >> 32U)) & (heads_.size() - 1);
  }

  void link(std::uint32_t position) {
    std::uint32_t& head = heads_[bucket(links_[position].key)];
    links_[position].next = head;
    head = position;
  }

  std::uint32_t seek(std::uint32_t position, Key key) const {
    while (position != no_position && links_[position].key != key) position = links_[position].next;
    return position;
  }

  std::vector<Link> links_;
  std::vector<std::uint32_t> heads_;
};

}  // namespace tapline
