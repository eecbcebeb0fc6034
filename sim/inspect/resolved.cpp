#include "sim/inspect/resolved.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "topologies/netlist/settings.hpp"

namespace tapline {
namespace {

void make_paths_absolute(Node& node) {
  constexpr std::array path_keys{"file", "font", "text_file", "lines"};
  if (node.is_scalar() && std::ranges::count(path_keys, node.key) > 0)
    node.text = std::filesystem::absolute(node.as_path());
  for (Node& child : node.children) make_paths_absolute(child);
}

/// A module's kind and all its parameters.
Node spelt_out(const Instance& module) {
  Node values;
  values.set("kind", Node::scalar(module.kind->name));
  for (const ParameterSpec& spec : module.kind->parameters)
    values.set(spec.name, Node::scalar(to_text(module.parameters.at(spec.name))));
  return values;
}

/// Writes what the members share into the group's entry, and the rest into `member_settings`.
void resolve_group(Node& entry, std::span<const Instance> members, const Settings& settings,
                   Node& member_settings) {
  for (const auto& [key, value] : settings.of(entry.key)) entry.set(key, *value);
  std::vector<Node> values;
  for (const Instance& member : members) values.push_back(spelt_out(member));
  const auto all_have = [&](const std::string& key, const std::string* text) {
    return std::ranges::all_of(values, [&](const Node& member) {
      const Node* value = member.find(key);
      return value != nullptr && (text == nullptr || value->text == *text);
    });
  };
  // What follows a topology's parameter stays a formula, so that `--set networks=5` still rewires.
  std::erase_if(entry.children,
                [&](const Node& value) { return value.key != "for_each" && !all_have(value.key, nullptr); });
  Node shared;
  for (const Node& value : values.front().children) {
    const Node* written = entry.find(value.key);
    if (!all_have(value.key, &value.text)) continue;
    shared.set(value.key, value);
    const bool is_formula = written != nullptr && written->text.find('$') != std::string::npos;
    if (!is_formula) entry.set(value.key, value);
  }
  for (std::size_t at = 0; at < members.size(); ++at) {
    const auto own = settings.of(members[at].name);
    for (Node& value : values[at].children) {
      const Node* written = entry.find(value.key);
      const bool is_formula = written != nullptr && written->text.find('$') != std::string::npos;
      const bool overruled = members[at].name != entry.key && own.contains(value.key);
      if (is_formula ? !overruled : shared.find(value.key) != nullptr) continue;
      value.key = members[at].name + "." + value.key;
      member_settings.children.push_back(std::move(value));
    }
  }
}

}  // namespace

Node resolved_config(const Experiment& experiment) {
  const Node* given = experiment.config.find("set");
  const Settings settings{given != nullptr ? *given : Node{}};
  Node topology = experiment.topology.text;
  Node member_settings{.type = Node::Type::map};
  for (Node& section : topology.children) {
    for (std::size_t at = 0; section.key == "parameters" && at < section.children.size(); ++at) {
      if (const Node* setting = settings.find(section.children[at].key)) section.children[at] = *setting;
    }
    if (section.key != "modules") continue;
    auto entry = section.children.begin();
    for (const auto members : groups_of(experiment.netlist))
      resolve_group(*entry++, members, settings, member_settings);
  }

  Node config;
  config.set("topology", std::move(topology));
  if (!member_settings.children.empty()) config.set("set", std::move(member_settings));
  config.set("clock", Node::scalar(std::to_string(experiment.clock.count) + " ps"));
  config.set("seed", Node::scalar(std::to_string(experiment.workload->seed)));
  config.set("patterns", Node::scalar("letters"));
  for (Node value : experiment.config.children) {
    if (value.key == "topology" || value.key == "set" || value.is_null()) continue;
    if (value.key == "energy" && value.is_scalar()) {
      config.set("energy", Inputs{}.read_yaml(value.as_path(), value.where));
      continue;
    }
    // The keys under `sequences` are the user's names, and may be `file` too.
    for (Node& child : value.children) {
      if (value.key != "sequences" || !child.is_scalar()) make_paths_absolute(child);
    }
    config.set(value.key, value);
  }
  return config;
}

}  // namespace tapline
