#include "topologies/netlist/topology.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "modules/core/resource.hpp"
#include "topologies/config/text.hpp"
#include "topologies/config/yaml.hpp"
#include "topologies/netlist/connections.hpp"
#include "topologies/netlist/defaults.hpp"
#include "topologies/netlist/graph.hpp"
#include "topologies/netlist/instances.hpp"
#include "topologies/netlist/shapes.hpp"

namespace tapline {

Topology find_topology(const Node& choice, Inputs& inputs) {
  if (choice.is_map()) return {"inline", choice};
  if (!choice.is_scalar()) choice.fail("expected a shipped name such as 'mann', a path, or a topology");
  std::vector<std::string> shipped;
  for (const Resource& resource : shipped_topologies()) {
    shipped.push_back(stem_of(resource.name));
    if (shipped.back() == lower_case(choice.text))
      return {shipped.back(), parse_yaml(resource.text, fmt::format("<shipped {}>", resource.name))};
  }
  const std::string path = choice.as_path();
  if (choice.text.find_first_of("./") == std::string::npos && access(path.c_str(), F_OK) != 0) {
    choice.fail(fmt::format("{} is neither a shipped topology nor a file; {}", in_quotes(choice.text),
                            suggest(choice.text, shipped)));
  }
  return {stem_of(path), inputs.read_yaml(path, choice.where)};
}

Netlist build_netlist(const Topology& topology, const Node& settings, const Registry& registry, Shape cs,
                      Shape us) {
  const Node& text = topology.text;
  text.allow_keys({"parameters", "modules", "connections"});
  Draft draft{.netlist = {.name = topology.name, .where = text.where}};
  const Settings flat{settings};
  const Variables variables = bind_parameters(text, flat, draft.netlist.warnings);
  add_modules(draft, text.at("modules"), flat, variables, registry);
  refuse_stray_settings(draft, flat, variables);
  add_connections(draft, text.at("connections"), variables);
  warn_of_unused_settings(draft, flat, variables);
  order_modules(draft);
  fill_in_defaults(draft);
  check_needs(draft);
  measure_delays(draft);
  infer_shapes(draft, cs, us);
  return std::move(draft.netlist);
}

}  // namespace tapline
