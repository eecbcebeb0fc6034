#include "topologies/netlist/topology.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"
#include "topologies/config/yaml.hpp"
#include "topologies/netlist/draft.hpp"
#include "topologies/netlist/settings.hpp"

namespace tapline {

namespace {

const Resource* shipped_topology(std::string_view name) {
  for (const Resource& resource : shipped_topologies()) {
    if (stem_of(resource.name) == lower_case(name)) return &resource;
  }
  return nullptr;
}

}  // namespace

bool is_shipped_topology(std::string_view name) { return shipped_topology(name) != nullptr; }

Topology find_topology(const Node& choice, Inputs& inputs, const std::vector<std::string>& other_names) {
  if (choice.is_map()) return {"inline", choice};
  if (!choice.is_scalar()) choice.fail("expected a shipped name such as 'mann', a path, or a topology");
  if (const Resource* resource = shipped_topology(choice.text))
    return {stem_of(resource->name), parse_yaml(resource->text, fmt::format("<shipped {}>", resource->name))};
  const std::string path = choice.as_path();
  if (choice.text.find_first_of("./") == std::string::npos && access(path.c_str(), F_OK) != 0) {
    std::set<std::string> names{other_names.begin(), other_names.end()};
    for (const Resource& resource : shipped_topologies()) names.insert(stem_of(resource.name));
    choice.fail(fmt::format("{} is neither a shipped topology nor a file; {}", in_quotes(choice.text),
                            suggest(choice.text, {names.begin(), names.end()})));
  }
  return {stem_of(path), inputs.read_yaml(path, choice.where)};
}

Netlist build_netlist(const Topology& topology, const Node& settings, const Registry& registry, Shape cs,
                      Shape us, Inputs* inputs) {
  const Node& text = topology.text;
  Draft draft{.netlist = {.name = topology.name, .where = text.where}};
  Scope& design =
      draft.scopes.emplace_back(Scope{.topology = topology.name, .text = &text, .where = text.where});
  const Settings dotted{settings};
  for (const Node& setting : dotted.all()) design.settings[setting.key] = {&setting};
  Inputs unrecorded;
  expand_design(draft, registry, inputs ? *inputs : unrecorded);
  make_nets(draft);
  warn_of_unused_settings(draft);
  order_modules(draft);
  fill_in_defaults(draft);
  check_needs(draft);
  measure_delays(draft);
  infer_shapes(draft, cs, us);
  trace_codes(draft.netlist);
  return std::move(draft.netlist);
}

}  // namespace tapline
