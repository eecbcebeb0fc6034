#include "sim/inspect/resolved.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "topologies/netlist/settings.hpp"

namespace tapline {
namespace {

void make_paths_absolute(Node& node) {
  if (node.is_path) node.text = std::filesystem::absolute(node.as_path());
  for (Node& child : node.children) make_paths_absolute(child);
}

/// A module's kind and all its parameters.
Node all_parameters(const Instance& module) {
  Node values;
  values.set("kind", Node::scalar(module.kind->name));
  for (const ParameterSpec& spec : module.kind->parameters)
    values.set(spec.name, Node::scalar(to_text(module.parameters.at(spec.name))));
  return values;
}

bool is_formula(const Node* value) { return value != nullptr && value->text.find('$') != std::string::npos; }

/// Writes the parameters into the group's entry, and those in which a member differs into `exceptions`.
/// Formulas with `$name` are kept, so that `--set networks=5` still rewires the design.
void resolve_group(Node& entry, std::span<const Instance> members, const Settings& settings,
                   Node& exceptions) {
  for (const auto& [key, value] : settings.of(entry.key)) entry.set(key, *value);
  std::vector<Node> values;
  for (const Instance& member : members) values.push_back(all_parameters(member));
  const auto is_overruled = [&](std::size_t at, const std::string& key) {
    return members[at].name != entry.key && settings.find(members[at].name + "." + key) != nullptr;
  };
  const auto all_have = [&](const std::string& key) {
    return std::ranges::all_of(values, [&](const Node& member) { return member.find(key) != nullptr; });
  };

  std::erase_if(entry.children, [&](const Node& value) {
    return value.key != "for_each" && value.key != "if" && !all_have(value.key);
  });
  for (const Node& value : values.front().children) {
    if (!all_have(value.key) || is_formula(entry.find(value.key))) continue;
    std::size_t typical = 0;
    while (typical + 1 < members.size() && is_overruled(typical, value.key)) ++typical;
    entry.set(value.key, values[typical].at(value.key));
  }
  for (std::size_t at = 0; at < members.size(); ++at) {
    for (Node& value : values[at].children) {
      const Node* shared = entry.find(value.key);
      if (is_formula(shared) ? !is_overruled(at, value.key) : shared != nullptr && shared->text == value.text)
        continue;
      value.key = members[at].name + "." + value.key;
      exceptions.children.push_back(std::move(value));
    }
  }
}

/// The modules and blocks that one key of `set` matches: `core.net` matches each `net` in each member of the
/// array `core`.
struct KeyMatches {
  std::vector<const Instance*> modules;
  std::vector<const Block*> blocks;
  std::set<std::string_view> parents;
};

class KeyIndex {
 public:
  explicit KeyIndex(const Netlist& netlist) {
    for (const Block& block : netlist.blocks) matches_of(block).blocks.push_back(&block);
    for (const Instance& module : netlist.modules) matches_of(module).modules.push_back(&module);
  }

  const std::map<std::string, KeyMatches>& all() const { return matches_; }
  /// Whether it is an array or a module of the design's own topology, with no block among its members.
  bool is_plain(const std::string& key) const {
    return block_of(key).empty() && matches_.at(key).blocks.empty();
  }
  /// Whether the key resolves inside every block that its prefix matches.
  bool is_everywhere(const std::string& key) const {
    const std::string outer{block_of(key)};
    if (outer.empty()) return true;
    const KeyMatches& parents = matches_.at(outer);
    return parents.modules.empty() && parents.blocks.size() == matches_.at(key).parents.size() &&
           is_everywhere(outer);
  }
  /// The key of a module, a block or a group.
  const std::string& key_of(const std::string& name) const { return keys_.at(name); }

 private:
  template <typename Part>
  KeyMatches& matches_of(const Part& part) {
    const std::string_view parent = block_of(part.name);
    const std::string key =
        parent.empty() ? part.group : key_of(std::string{parent}) + part.group.substr(parent.size());
    keys_[part.name] = keys_[part.group] = key;
    matches_[key].parents.insert(parent);
    return matches_[key];
  }

  std::map<std::string, KeyMatches> matches_;
  std::map<std::string, std::string> keys_;
};

/// Blocks keep their topologies and settings as written. This adds the text of each topology file, and the
/// value of each defaulted parameter.
void resolve_nested(const KeyIndex& index, const std::string& key, std::map<std::string, Node>& settings) {
  const KeyMatches& matches = index.all().at(key);
  const bool is_whole = index.is_everywhere(key) && (matches.modules.empty() || matches.blocks.empty());
  const bool one_file =
      is_whole && std::ranges::all_of(matches.blocks, [&](const Block* block) {
        return block->file == matches.blocks.front()->file && !settings.contains(block->name + ".topology");
      });
  for (const Block* block : matches.blocks) {
    if (block->file) settings[(one_file ? key : block->name) + ".topology"] = *block->file;
  }
  std::map<std::string, bool> is_shared;
  for (const Instance* module : matches.modules) {
    for (const std::string& name : module->defaulted) {
      const ParameterValue& value = module->parameters.at(name);
      if (!is_shared.contains(name)) {
        is_shared[name] = is_whole && std::ranges::all_of(matches.modules, [&](const Instance* other) {
                            return other->defaulted.contains(name) && other->parameters.at(name) == value;
                          });
      }
      settings[(is_shared[name] ? key : module->name) + "." + name] = Node::scalar(to_text(value));
    }
  }
}

/// A config's `topology` and `set`.
Node resolved_design(const Experiment& experiment) {
  const Node* given = experiment.config.find("set");
  const Settings settings{given != nullptr ? *given : Node{}};
  const KeyIndex index{experiment.netlist};
  Node topology = experiment.topology.text;
  Node exceptions{.type = Node::Type::map};
  for (Node& entry : topology.find("modules")->children) {
    if (!index.all().contains(entry.key)) continue;
    const std::vector<const Instance*>& members = index.all().at(entry.key).modules;
    if (index.is_plain(entry.key))
      resolve_group(entry, {members.front(), members.size()}, settings, exceptions);
  }

  std::map<std::string, Node> of_blocks;
  for (const Node& setting : settings.all()) {
    const std::size_t dot = setting.key.find('.');
    if (dot != std::string::npos && !index.is_plain(index.key_of(setting.key.substr(0, dot))))
      of_blocks[setting.key] = setting;
  }
  for (const auto& [key, matches] : index.all()) {
    if (!index.is_plain(key)) resolve_nested(index, key, of_blocks);
  }
  for (auto& [key, value] : of_blocks) {
    value.key = key;
    exceptions.children.push_back(std::move(value));
  }
  if (Node* parameters = topology.find("parameters")) {
    for (Node& parameter : parameters->children) {
      if (const Node* setting = settings.find(parameter.key)) parameter = *setting;
    }
  }
  Node design;
  design.set("topology", std::move(topology));
  if (!exceptions.children.empty()) design.set("set", std::move(exceptions));
  return design;
}

}  // namespace

Node resolved_config(const Experiment& experiment) {
  Node config = resolved_design(experiment);
  config.set("seed", Node::scalar(std::to_string(experiment.workload->seed)));
  if (!experiment.workload->data) config.set("patterns", Node::scalar("letters"));
  for (Node value : experiment.config.children) {
    const std::string key = value.key;
    if (key == "topology" || key == "set" || (key == "patterns" && value.is_null())) continue;
    if (key == "energy" && value.is_path) value = Inputs{}.read_yaml(value.as_path(), value.where);
    make_paths_absolute(value);
    config.set(key, std::move(value));
  }
  return config;
}

}  // namespace tapline
