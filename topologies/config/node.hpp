#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "modules/core/error.hpp"
#include "modules/core/parameters.hpp"

namespace tapline {

/// `first..last`, both included.
struct Range {
  std::uint64_t first = 0;
  std::uint64_t last = 0;

  std::uint64_t size() const { return last - first + 1; }
};

/// A YAML value with its location in the file. Scalars keep their text as typed, and aliases are expanded
/// into copies. Each `as_` call and `at` throws an InputError that names the location, the key and the cause.
struct Node {
  enum class Type : std::uint8_t { null, scalar, list, map };

  Type type = Type::null;
  Location where{};
  std::string text{};
  bool quoted = false;
  mutable bool is_path = false;  ///< Set by `as_path`, so that nobody has to list the keys that hold paths.
  std::vector<Node> children{};  ///< The items of a list or the values of a map, in order.
  std::string key{};             ///< In a map, this value's key.
  Location key_where{};

  static Node scalar(std::string text, Location where = {});

  bool is_null() const { return type == Type::null; }
  bool is_scalar() const { return type == Type::scalar; }
  bool is_list() const { return type == Type::list; }
  bool is_map() const { return type == Type::map; }

  const std::string& as_text() const;
  std::uint64_t as_whole(std::uint64_t minimum, std::uint64_t maximum) const;
  double as_real(double minimum, double maximum) const;
  /// `2/3`, `0.75` or `1`, from 0 to 1.
  Fraction as_fraction() const;
  bool as_switch() const;
  /// The matching word of `choices`, whatever the letter case.
  std::string as_choice(const std::vector<std::string>& choices) const;
  /// Its position in `choices`.
  std::size_t as_choice_index(const std::vector<std::string>& choices) const;
  /// `3..7`, or `3` for `3..3`.
  Range as_range(std::uint64_t minimum, std::uint64_t maximum) const;
  /// Relative to the file that names it.
  std::string as_path() const;
  const std::vector<Node>& as_list() const;
  const std::vector<Node>& as_map() const;

  /// In a map: the value of a key, or null if the key is missing.
  const Node* find(std::string_view name) const;
  Node* find(std::string_view name);
  const Node& at(std::string_view name) const;
  /// Throws if the map has a key that is not one of `names`, and suggests the closest of them.
  void allow_keys(const std::vector<std::string>& names) const;
  /// Replaces or appends a value. A null node becomes a map.
  void set(const std::string& name, Node value);

  [[noreturn]] void fail(std::string_view cause) const;
};

}  // namespace tapline
