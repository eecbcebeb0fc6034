#include "topologies/netlist/codes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tapline {
namespace {

bool is_dictionary(const Kind& kind) { return std::ranges::any_of(kind.ports, &PortSpec::code); }

/// The other nets that carry codes if this end does: those at its module's ports with the same size label.
std::vector<std::size_t> nets_beside(const Netlist& netlist, const Endpoint& end,
                                     const Instance& dictionary) {
  const Instance* module = end.module ? &netlist.modules[*end.module] : nullptr;
  const PortSpec* port = module ? find_port(*module->kind, end.port) : nullptr;
  if (port == nullptr || (is_dictionary(*module->kind) && !port->code)) {
    throw InputError(dictionary.where, fmt::format("'{}' is for frames, but is wired to the codes of '{}'",
                                                   netlist.name_of(end), dictionary.name));
  }
  std::vector<std::size_t> nets;
  for (const PortSpec& other : module->kind->ports) {
    if (!port->code && other.size == port->size)
      std::ranges::copy(module->ports.at(other.name), std::back_inserter(nets));
  }
  return nets;
}

void spread_codes(Netlist& netlist, std::size_t dictionary) {
  const Instance& owner = netlist.modules[dictionary];
  std::vector<std::size_t> waiting;
  for (const PortSpec& port : owner.kind->ports) {
    if (port.code) std::ranges::copy(owner.ports.at(port.name), std::back_inserter(waiting));
  }
  while (!waiting.empty()) {
    Net& net = netlist.nets[waiting.back()];
    waiting.pop_back();
    if (net.dictionary == dictionary) continue;
    if (net.dictionary) {
      throw InputError(owner.where, fmt::format("'{}' would carry the codes of both '{}' and '{}'", net.name,
                                                netlist.modules[*net.dictionary].name, owner.name));
    }
    net.dictionary = dictionary;
    std::vector<Endpoint> ends = net.sinks;
    ends.push_back(net.driver);
    for (const Endpoint& end : ends)
      std::ranges::copy(nets_beside(netlist, end, owner), std::back_inserter(waiting));
  }
}

std::string objection(const Kind& kind, const Parameters& parameters, bool on_codes) {
  if (!on_codes)
    return kind.codes == Codes::needed ? fmt::format("a {} needs a dictionary's codes", kind.name) : "";
  if (kind.codes == Codes::refused)
    return fmt::format("a {} works on pixels, so it cannot take a dictionary's codes", kind.name);
  return kind.conflict_on_codes ? kind.conflict_on_codes(parameters) : "";
}

}  // namespace

bool is_on_codes(const Netlist& netlist, const Instance& module) {
  return std::ranges::any_of(module.ports, [&](const auto& port) {
    return netlist.nets[port.second.front()].dictionary.has_value();
  });
}

void trace_codes(Netlist& netlist) {
  for (std::size_t number = 0; number < netlist.modules.size(); ++number) {
    if (is_dictionary(*netlist.modules[number].kind)) spread_codes(netlist, number);
  }
  for (const Instance& module : netlist.modules) {
    if (is_dictionary(*module.kind)) continue;
    const std::string cause = objection(*module.kind, module.parameters, is_on_codes(netlist, module));
    if (!cause.empty()) throw InputError(module.where, fmt::format("{}: {}", module.name, cause));
  }
}

}  // namespace tapline
