#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

namespace tapline {

/// On one line. Bytes that are not UTF-8, as in a file's name, are replaced.
template <typename Tree>
std::string dumped(const Tree& tree) {
  return tree.dump(-1, ' ', false, Tree::error_handler_t::replace);
}

template <typename Value>
nlohmann::ordered_json or_null(const std::optional<Value>& value) {
  return value ? nlohmann::ordered_json(*value) : nlohmann::ordered_json();
}

}  // namespace tapline
