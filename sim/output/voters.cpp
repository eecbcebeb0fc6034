#include "sim/output/voters.hpp"

namespace tapline {

Voters Voters::of(const Netlist& netlist) {
  Voters voters;
  for (const Instance& module : netlist.modules) {
    std::vector<std::size_t> inputs = nets_of(module, Direction::input);
    std::erase_if(inputs, [&](std::size_t net) {
      return carries_us(netlist, net) || netlist.nets[net].type == ChannelType::answer;
    });
    const std::vector<std::size_t> outputs = nets_of(module, Direction::output);
    for (const std::size_t out : outputs) {
      const std::string& name = outputs.size() == 1 ? module.name : netlist.nets[out].name;
      if (netlist.nets[out].type == ChannelType::answer) {
        voters.networks.push_back({name, inputs, out});
      } else if (is_comparator(*module.kind)) {
        voters.comparators.push_back({name, out, module.kind->needs == Extra::places});
      }
    }
  }
  return voters;
}

}  // namespace tapline
