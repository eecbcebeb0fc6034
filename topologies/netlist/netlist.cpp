#include "topologies/netlist/netlist.hpp"

#include <algorithm>
#include <iterator>

namespace tapline {
namespace {

bool has_answer_port(const Kind& kind, Direction direction) {
  return std::ranges::any_of(kind.ports, [&](const PortSpec& port) {
    return port.type == ChannelType::answer && port.direction == direction;
  });
}

}  // namespace

std::vector<TerminalNet> terminals_of(const Netlist& netlist) {
  std::vector<TerminalNet> terminals{{"cs", netlist.cs, true}, {"us", netlist.us, true}};
  if (netlist.out) terminals.push_back({"out", *netlist.out});
  if (netlist.answer) terminals.push_back({"answer", *netlist.answer});
  if (netlist.sets) terminals.push_back({"sets", *netlist.sets});
  return terminals;
}

std::vector<std::span<const Instance>> groups_of(const Netlist& netlist) {
  std::vector<std::span<const Instance>> groups;
  for (std::span rest{netlist.modules}; !rest.empty(); rest = rest.subspan(groups.back().size())) {
    const auto in_group = [&](const Instance& module) { return module.group == rest.front().group; };
    groups.emplace_back(rest.begin(), std::ranges::find_if_not(rest, in_group));
  }
  return groups;
}

std::string_view block_of(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

std::string_view local_name(std::string_view name) { return name.substr(name.rfind('.') + 1); }

std::vector<std::size_t> nets_of(const Instance& module, Direction direction) {
  std::vector<std::size_t> nets;
  for (const PortSpec& port : module.kind->ports) {
    if (port.direction == direction) std::ranges::copy(module.ports.at(port.name), std::back_inserter(nets));
  }
  return nets;
}

std::vector<std::size_t> drivers_of(const Netlist& netlist, const Instance& module) {
  std::vector<std::size_t> drivers;
  for (const std::size_t net : nets_of(module, Direction::input)) {
    if (const auto driver = netlist.nets[net].driver.module) drivers.push_back(*driver);
  }
  return drivers;
}

std::optional<std::size_t> answering_module(const Netlist& netlist) {
  return netlist.answer ? netlist.nets[*netlist.answer].driver.module : std::nullopt;
}

bool carries_us(const Netlist& netlist, std::size_t net) {
  const Net& channel = netlist.nets[net];
  if (!channel.driver.module) return net == netlist.us;
  return find_port(*netlist.modules[*channel.driver.module].kind, channel.driver.port)->code &&
         std::ranges::all_of(channel.sinks, [](const Endpoint& sink) { return sink.port == "us"; });
}

bool is_on_codes(const Netlist& netlist, const Instance& module) {
  return std::ranges::any_of(module.ports, [&](const auto& port) {
    return netlist.nets[port.second.front()].dictionary.has_value();
  });
}

const PortSpec* find_port(const Kind& kind, std::string_view name) {
  const auto found = std::ranges::find(kind.ports, name, &PortSpec::name);
  return found == kind.ports.end() ? nullptr : &*found;
}

bool is_network(const Kind& kind) { return has_answer_port(kind, Direction::output); }

bool is_comparator(const Kind& kind) {
  return kind.voting != VotingRule::other || has_answer_port(kind, Direction::input);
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
