#include "sim/cli/command.hpp"

#include <utility>

#include "modules/core/text.hpp"
#include "sim/memory/memory_file.hpp"

namespace tapline {
namespace {

void apply_settings(const Arguments& arguments, Node& config) {
  for (const std::string& text : arguments.values("--set")) apply_setting(config, parse_setting(text));
  for (const Setting& setting : arguments.settings) apply_setting(config, setting);
}

Experiment without_memory(Node config, Inputs inputs, const Registry& registry) {
  auto workload = load_workload(config, inputs);
  return make_experiment(std::move(config), std::move(workload), std::move(inputs), registry);
}

}  // namespace

std::optional<std::string> Arguments::value(const std::string& name) const {
  const std::vector<std::string> all = values(name);
  return all.empty() ? std::nullopt : std::optional{all.back()};
}

std::vector<std::string> Arguments::values(const std::string& name) const {
  return has(name) ? given.at(name) : std::vector<std::string>{};
}

std::optional<std::uint64_t> Arguments::whole(const std::string& name, std::uint64_t least,
                                              std::uint64_t most) const {
  const std::optional<std::string> text = value(name);
  return text ? std::optional{Node::scalar(*text, Location::in(name)).as_whole(least, most)} : std::nullopt;
}

std::vector<Option> with_config_options(std::vector<Option> others) {
  others.insert(others.begin(),
                {{.names = "CONFIG", .help = "The experiment, in YAML", .required = true},
                 {"--set", "Change a parameter: networks=5, delays=[1,2,5], net.lanes=32, seed=2",
                  Option::Takes::a_value_each_time, "KEY=VALUE"}});
  return others;
}

Experiment experiment_from(const Arguments& arguments, const Registry& registry) {
  Inputs inputs = arguments.inputs;
  Node config = inputs.read_yaml(*arguments.value("CONFIG"), {});
  apply_settings(arguments, config);
  if (const auto memory = arguments.value("--load"))
    return load_with_memory(std::move(config), std::move(inputs), registry, *memory);
  return without_memory(std::move(config), std::move(inputs), registry);
}

Experiment experiment_or_topology_from(const Arguments& arguments, const Registry& registry,
                                       Console& console) {
  const std::string path = *arguments.value("CONFIG");
  Inputs inputs = arguments.inputs;
  Node config = inputs.read_yaml(path, {});
  const bool is_topology =
      config.is_map() && config.find("modules") != nullptr && config.find("script") == nullptr;
  if (is_topology) {
    Node topology = std::exchange(config, {.where = config.where});
    config.set("topology", std::move(topology));
    config.set("script", {.type = Node::Type::list, .where = config.where});
  }
  apply_settings(arguments, config);
  Experiment experiment = without_memory(std::move(config), std::move(inputs), registry);
  if (is_topology) experiment.netlist.name = stem_of(path);
  console.warn(experiment.netlist.warnings);
  return experiment;
}

}  // namespace tapline
