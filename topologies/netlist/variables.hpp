#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "topologies/config/node.hpp"

namespace tapline {

/// The values of a topology's parameters, for `$name`.
class Variables {
 public:
  /// `value` may use the parameters that were defined before it. `stored` counts the values of all the
  /// design's parameters, which are limited.
  void define(const std::string& name, const Node& value, std::size_t& stored);

  /// Replaces each `$name`, and `$each` if `each` is given. The result has the location of the value
  /// substituted.
  Node expand(const Node& value, const Node* each = nullptr) const;
  /// The members that a `for_each` value stands for: a list, a range, or a list that holds ranges.
  std::vector<Node> members(const Node& value) const;
  /// Whether a module's entry has no `if`, or a true one.
  bool allows(const Node& entry);
  /// The branch that `{if: ..., then: ..., else: ...}` takes. It is null if that is a missing `else`.
  const Node* branch_of(const Node& choice);
  bool has(const std::string& name) const { return values_.contains(name); }
  std::vector<std::string> names() const;

  /// Marks each parameter that `value` depends on, directly or not, as used.
  void use(const Node& value);
  /// From now on, a use of `name` is a use of `source` too.
  void add_source(const std::string& name, const std::string& source) { sources_[name].push_back(source); }
  bool is_used(const std::string& name) const { return used_.contains(name); }

 private:
  const Node& look_up(const std::string& name, const Node& user, const Node* each) const;
  Node expand_text(const Node& value, const Node* each) const;

  std::map<std::string, Node> values_;
  std::map<std::string, std::vector<std::string>> sources_;
  std::set<std::string> used_;
};

/// The names after each `$` of a value, or of a list's items.
std::vector<std::string> variables_in(const Node& value);

/// Whether a name is letters, digits and underscores, starting with a letter.
bool is_identifier(std::string_view name);
/// Whether it is `{if: ..., then: ..., else: ...}`.
bool is_conditional(const Node& value);
/// Whether it stands for several members: a range such as `1..8`, or a repeat such as `fit * 4`.
bool is_series(const Node& value);

}  // namespace tapline
