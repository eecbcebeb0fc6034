#include "topologies/netlist/defaults.hpp"

#include <fmt/format.h>

#include <optional>

namespace tapline {
namespace {

std::optional<double> magnitude(const ParameterValue& value) {
  if (const auto* whole = std::get_if<std::uint64_t>(&value)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  if (const auto* share = std::get_if<Fraction>(&value))
    return static_cast<double>(share->numerator) / static_cast<double>(share->denominator);
  if (const auto* on = std::get_if<bool>(&value)) return *on ? 1 : 0;
  return std::nullopt;
}

/// Words have no order, so the first driver's serves.
const ParameterValue* least_upstream(const Netlist& netlist, const Instance& module,
                                     const ParameterSpec& spec) {
  const ParameterValue* least = nullptr;
  for (const std::size_t driver : drivers_of(netlist, module)) {
    const auto& values = netlist.modules[driver].parameters.values;
    const auto found = values.find(spec.follows_upstream);
    if (found == values.end() || found->second.index() != spec.fallback.index()) continue;
    if (least == nullptr || magnitude(found->second) < magnitude(*least)) least = &found->second;
  }
  return least;
}

}  // namespace

void fill_in_defaults(Draft& draft) {
  Netlist& netlist = draft.netlist;
  // A driver across a feedback connection comes later in the order, so every module first gets its own.
  std::vector<Parameters> given;
  given.reserve(netlist.modules.size());
  for (Instance& module : netlist.modules) {
    given.push_back(module.parameters);
    for (const ParameterSpec& spec : module.kind->parameters) {
      if (!module.parameters.values.contains(spec.name)) module.defaulted.insert(spec.name);
    }
    module.parameters = Parameters::of(module.kind->parameters, module.parameters);
  }
  for (const std::size_t index : draft.order) {
    Instance& module = netlist.modules[index];
    Parameters values = given[index];
    for (const ParameterSpec& spec : module.kind->parameters) {
      if (spec.follows_upstream.empty()) continue;
      if (const auto* least = least_upstream(netlist, module, spec)) values.values.emplace(spec.name, *least);
    }
    module.parameters = Parameters::of(module.kind->parameters, values);
  }
  for (const Instance& module : netlist.modules) {
    const std::string conflict = module.kind->conflict ? module.kind->conflict(module.parameters) : "";
    if (!conflict.empty()) throw InputError(module.where, fmt::format("{}: {}", module.name, conflict));
  }
}

}  // namespace tapline
