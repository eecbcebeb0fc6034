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
  /// The settings for one group or module, by parameter.
  std::map<std::string, const Node*> of(const std::string& owner) const;

 private:
  void add(const Node& map, const std::string& prefix);

  std::vector<Node> values_;
  std::map<std::string, std::size_t> positions_;
};

/// The settings for one group or module, with its name removed from their keys.
PendingSettings settings_of(const Scope& scope, const std::string& owner);

/// Gives each of a topology's `parameters` its setting, or else its default.
void bind_parameters(Draft& draft, Scope& scope);
/// Refuses a setting that names neither a parameter of the topology nor a module.
void refuse_stray_settings(const Draft& draft, const Scope& scope);
/// Records which settings had an effect. Call it once the topology is fully expanded.
void note_used_settings(Draft& draft, const Scope& scope);
/// Call it once every topology is expanded.
void warn_of_unused_settings(Draft& draft);

}  // namespace tapline
