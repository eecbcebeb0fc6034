#include "sim/output/voters.hpp"

#include <algorithm>

namespace tapline {
namespace {

bool has_answer_port(const Instance& module, Direction direction) {
  return std::ranges::any_of(module.kind->ports, [&](const PortSpec& port) {
    return port.type == ChannelType::answer && port.direction == direction;
  });
}

std::vector<std::size_t> nets_of(const Instance& module, Direction direction) {
  std::vector<std::size_t> nets;
  for (const PortSpec& port : module.kind->ports) {
    const auto wired = module.ports.find(port.name);
    if (port.direction != direction || wired == module.ports.end()) continue;
    nets.insert(nets.end(), wired->second.begin(), wired->second.end());
  }
  return nets;
}

}  // namespace

bool is_network(const Instance& module) { return has_answer_port(module, Direction::output); }

bool is_comparator(const Instance& module) { return has_answer_port(module, Direction::input); }

Voters Voters::of(const Netlist& netlist) {
  Voters voters;
  for (const Instance& module : netlist.modules) {
    std::vector<std::size_t> inputs = nets_of(module, Direction::input);
    std::erase_if(inputs, [&](std::size_t net) {
      return net == netlist.us || netlist.nets[net].type == ChannelType::answer;
    });
    const std::vector<std::size_t> outputs = nets_of(module, Direction::output);
    for (const std::size_t out : outputs) {
      const std::string& name = outputs.size() == 1 ? module.name : netlist.nets[out].name;
      if (netlist.nets[out].type == ChannelType::answer) {
        voters.networks.push_back({name, inputs, out});
      } else if (is_comparator(module)) {
        voters.comparators.push_back({name, out, module.kind->needs == "places"});
      }
    }
  }
  return voters;
}

}  // namespace tapline
