#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "topologies/config/node.hpp"

namespace tapline {

/// One value of a YAML document as written, before aliases are expanded. Its children follow it.
struct YamlEvent {
  Node::Type type = Node::Type::null;
  bool quoted = false;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t children = 0;  ///< In a map, keys and values both count.
  std::uint32_t content = 0;   ///< The event that holds the value: this one, or an alias's anchor.
  std::string text{};
};

/// Expands aliases and merge keys, and refuses a key that is given twice.
Node tree_of(const std::vector<YamlEvent>& events, const Location& file);

}  // namespace tapline
