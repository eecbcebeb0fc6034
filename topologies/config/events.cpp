#include "topologies/config/events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "modules/core/text.hpp"

namespace tapline {
namespace {

/// Replaces the `<<` at `position` by what it names. The map's own keys win, then those of earlier sources.
void expand_merge_key(Node& map, std::ptrdiff_t position) {
  Node merged = std::move(map.children[position]);
  map.children.erase(map.children.begin() + position);
  std::set<std::string> present;
  for (const Node& child : map.children) present.insert(child.key);
  for (Node& source : merged.is_list() ? std::span{merged.children} : std::span{&merged, 1}) {
    if (!source.is_map()) source.fail("only maps can be merged with '<<'");
    for (Node& child : source.children) {
      if (present.insert(child.key).second) map.children.push_back(std::move(child));
    }
  }
}

class TreeBuilder {
 public:
  TreeBuilder(const std::vector<YamlEvent>& events, const Location& file) : events_(events), file_(file) {}

  /// Builds the value at `next`, and moves `next` past it.
  Node take(std::size_t& next) {
    const YamlEvent& event = events_[next];
    if (std::size_t anchor = event.content; anchor != next++) return take(anchor);
    Node node{.type = event.type, .where = place_of(event), .text = event.text, .quoted = event.quoted};
    node.children.reserve(node.is_map() ? event.children / 2 : event.children);
    if (node.is_map()) take_pairs(node, event.children / 2, next);
    while (node.is_list() && node.children.size() < event.children) node.children.push_back(take(next));
    return node;
  }

 private:
  Location place_of(const YamlEvent& event) const { return {file_.file, event.line, event.column}; }

  void take_pairs(Node& map, std::size_t pairs, std::size_t& next) {
    std::optional<std::ptrdiff_t> merge_key;
    while (map.children.size() < pairs) {
      const YamlEvent& key = events_[events_[next++].content];
      if (key.type != Node::Type::scalar)
        throw InputError(place_of(key),
                         "expected a word as the key; look for a stray comma, colon or bracket");
      if (!key.quoted && key.text == std::string_view{"<<"}) merge_key = std::ssize(map.children);
      Node& value = map.children.emplace_back(take(next));
      value.key = key.text;
      value.key_where = place_of(key);
      // The parser places a missing value at whatever comes next, which may be lines away.
      if (value.is_null()) value.where = value.key_where;
    }
    refuse_repeated_key(map);
    if (merge_key) expand_merge_key(map, *merge_key);
  }

  void refuse_repeated_key(const Node& map) {
    by_key_.clear();
    for (const Node& value : map.children) by_key_.push_back(&value);
    std::ranges::sort(by_key_, {}, [](const Node* const& value) { return std::tie(value->key, value); });
    const auto first = std::ranges::adjacent_find(by_key_, {}, &Node::key);
    if (first == by_key_.end()) return;
    const Node& second = *first[1];
    throw InputError(second.key_where,
                     fmt::format("the key {} is given twice, on line {} and line {}", in_quotes(second.key),
                                 (*first)->key_where.line, second.key_where.line));
  }

  const std::vector<YamlEvent>& events_;
  const Location& file_;
  std::vector<const Node*> by_key_;  ///< Reused, since a script may be many thousands of small maps.
};

}  // namespace

Node tree_of(const std::vector<YamlEvent>& events, const Location& file) {
  if (events.empty()) return {.where = {file.file, 1, 1}};
  std::size_t next = 0;
  return TreeBuilder{events, file}.take(next);
}

}  // namespace tapline
