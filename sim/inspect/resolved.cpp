#include "sim/inspect/resolved.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "topologies/netlist/settings.hpp"

namespace tapline {
namespace {

void make_paths_absolute(Node& node) {
  if (node.is_path) node.text = std::filesystem::absolute(node.as_path());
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

bool is_formula(const Node* value) { return value != nullptr && value->text.find('$') != std::string::npos; }

/// Writes the parameters into the group's entry, and where a member differs, into `exceptions`. A formula
/// stays one, so that `--set networks=5` still rewires.
void resolve_group(Node& entry, std::span<const Instance> members, const Settings& settings,
                   Node& exceptions) {
  for (const auto& [key, value] : settings.of(entry.key)) entry.set(key, *value);
  std::vector<Node> values;
  for (const Instance& member : members) values.push_back(spelt_out(member));
  const auto is_overruled = [&](std::size_t at, const std::string& key) {
    return members[at].name != entry.key && settings.find(members[at].name + "." + key) != nullptr;
  };
  const auto all_have = [&](const std::string& key) {
    return std::ranges::all_of(values, [&](const Node& member) { return member.find(key) != nullptr; });
  };

  std::erase_if(entry.children,
                [&](const Node& value) { return value.key != "for_each" && !all_have(value.key); });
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

/// A config's `topology` and `set`.
Node resolved_design(const Experiment& experiment) {
  const Node* given = experiment.config.find("set");
  const Settings settings{given != nullptr ? *given : Node{}};
  Node topology = experiment.topology.text;
  Node exceptions{.type = Node::Type::map};
  auto entry = topology.find("modules")->children.begin();
  for (const auto members : groups_of(experiment.netlist))
    resolve_group(*entry++, members, settings, exceptions);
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
  config.set("clock", Node::scalar(std::to_string(experiment.clock.count) + " ps"));
  config.set("seed", Node::scalar(std::to_string(experiment.workload->seed)));
  config.set("patterns", Node::scalar("letters"));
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
