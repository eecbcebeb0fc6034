#pragma once

#include <map>
#include <string>
#include <vector>

#include "topologies/netlist/draft.hpp"
#include "topologies/netlist/variables.hpp"

namespace tapline {

/// A config's `set`, with nested maps turned into dotted keys. Each value's `key` is its whole dotted key.
class Settings {
 public:
  explicit Settings(const Node& settings);

  /// In the order given. Of two from different sources with one key, the later is kept.
  const std::vector<Node>& all() const { return values_; }
  const Node* find(const std::string& key) const;
  /// Those for one group or module, by parameter.
  std::map<std::string, const Node*> of(const std::string& owner) const;

 private:
  void add(const Node& map, const std::string& prefix);

  std::vector<Node> values_;
  std::map<std::string, std::size_t> positions_;
};

/// Gives each of a topology's `parameters` its setting, or else its default.
Variables bind_parameters(const Node& topology, const Settings& settings, std::vector<std::string>& warnings);
/// Refuses a setting that names neither a parameter of the topology nor a module.
void refuse_stray_settings(const Draft& draft, const Settings& settings, const Variables& variables);
/// Call it once every `$name` has been replaced.
void warn_of_unused_settings(Draft& draft, const Settings& settings, const Variables& variables);

}  // namespace tapline
