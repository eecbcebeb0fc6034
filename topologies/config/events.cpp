#include "topologies/config/events.hpp"

#include <fmt/core.h>

#include <set>
#include <span>
#include <unordered_map>
#include <utility>

#include "topologies/config/text.hpp"

namespace tapline {
namespace {

/// Adds what `<<` names. The map's own keys win, then those of earlier sources.
void merge_into(Node& map, Node merged) {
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
  TreeBuilder(const std::vector<YamlEvent>& events, const Location& file) : events_(&events), file_(&file) {}

  /// Builds the value at `next`, and moves `next` past it.
  Node take(std::size_t& next) const {
    const YamlEvent& event = (*events_)[next];
    if (std::size_t anchor = event.content; anchor != next++) return take(anchor);
    Node node{.type = event.type,
              .where = {file_->file, event.line, event.column},
              .text = event.text,
              .quoted = event.quoted};
    node.children.reserve(node.is_map() ? event.children / 2 : event.children);
    if (node.is_map()) take_pairs(node, event.children / 2, next);
    while (node.is_list() && node.children.size() < event.children) node.children.push_back(take(next));
    return node;
  }

 private:
  void take_pairs(Node& map, std::size_t pairs, std::size_t& next) const {
    std::unordered_map<std::string, std::uint32_t> lines;
    Node merged{.type = Node::Type::list};
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      Node key = take(next);
      if (!key.is_scalar()) key.fail("expected a word as the key; look for a stray comma, colon or bracket");
      if (const auto [first, fresh] = lines.emplace(key.text, key.where.line); !fresh) {
        key.fail(fmt::format("the key {} is given twice, on line {} and line {}", in_quotes(key.text),
                             first->second, key.where.line));
      }
      Node value = take(next);
      // The parser places a missing value at whatever comes next, which may be lines away.
      if (value.is_null()) value.where = key.where;
      value.key = std::move(key.text);
      value.key_where = key.where;
      if (value.key == "<<" && !key.quoted) {
        merged = std::move(value);
      } else {
        map.children.push_back(std::move(value));
      }
    }
    if (!merged.key.empty()) merge_into(map, std::move(merged));
  }

  const std::vector<YamlEvent>* events_;
  const Location* file_;
};

}  // namespace

Node tree_of(const std::vector<YamlEvent>& events, const Location& file) {
  if (events.empty()) return {.where = {file.file, 1, 1}};
  std::size_t next = 0;
  return TreeBuilder{events, file}.take(next);
}

}  // namespace tapline
