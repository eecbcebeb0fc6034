#include "sim/cli/inspected.hpp"

#include <utility>

#include "modules/core/text.hpp"

namespace tapline {

Experiment inspected_experiment(const Arguments& arguments, const Registry& registry) {
  const std::string path = *arguments.value("CONFIG");
  Inputs inputs;
  Node config = inputs.read_yaml(path, {});
  const bool is_topology =
      config.is_map() && config.find("modules") != nullptr && config.find("script") == nullptr;
  if (is_topology) {
    Node topology = std::exchange(config, {.where = config.where});
    config.set("topology", std::move(topology));
    config.set("script", {.type = Node::Type::list, .where = config.where});
  }
  for (const std::string& setting : arguments.values("--set")) apply_setting(config, parse_setting(setting));
  auto workload = load_workload(config, inputs);
  Experiment experiment =
      make_experiment(std::move(config), std::move(workload), std::move(inputs), registry);
  if (is_topology) experiment.netlist.name = stem_of(path);
  print_warnings(experiment.netlist.warnings);
  return experiment;
}

}  // namespace tapline
