#include "topologies/netlist/netlist.hpp"

#include <algorithm>

namespace tapline {

std::vector<std::span<const Instance>> groups_of(const Netlist& netlist) {
  std::vector<std::span<const Instance>> groups;
  for (std::span rest{netlist.modules}; !rest.empty(); rest = rest.subspan(groups.back().size())) {
    const auto in_group = [&](const Instance& module) { return module.group == rest.front().group; };
    groups.emplace_back(rest.begin(), std::ranges::find_if_not(rest, in_group));
  }
  return groups;
}

std::vector<std::size_t> drivers_of(const Netlist& netlist, const Instance& module) {
  std::vector<std::size_t> drivers;
  for (const PortSpec& port : module.kind->ports) {
    if (port.direction != Direction::input) continue;
    for (const std::size_t net : module.ports.at(port.name)) {
      if (const auto driver = netlist.nets[net].driver.module) drivers.push_back(*driver);
    }
  }
  return drivers;
}

const PortSpec* find_port(const Kind& kind, std::string_view name) {
  const auto found = std::ranges::find(kind.ports, name, &PortSpec::name);
  return found == kind.ports.end() ? nullptr : &*found;
}

bool is_comparator(const Kind& kind) {
  return std::ranges::any_of(kind.ports, [](const PortSpec& port) {
    return port.direction == Direction::input && port.type == ChannelType::answer;
  });
}

const Kind& terminal_ports() {
  static const Kind terminals{.ports = {{"cs", Direction::output},
                                        {"us", Direction::output},
                                        {"out", Direction::input},
                                        {"answer", Direction::input},
                                        {"sets", Direction::input, ChannelType::answer}}};
  return terminals;
}

}  // namespace tapline
