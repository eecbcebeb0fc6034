#include "topologies/netlist/connections.hpp"

#include <fmt/core.h>

#include <utility>

#include "modules/core/limits.hpp"
#include "topologies/config/text.hpp"

namespace tapline {
namespace {

constexpr std::size_t most_links = 20 * limits::modules;

/// What one side of a connection names.
struct Side {
  std::string text;
  std::vector<Endpoint> ends{};
  bool is_array = false;
  bool is_next = false;  ///< `line_next`: each member takes from the one before it.
};

std::vector<std::string> split(std::string_view text, std::string_view separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + separator.size()) {
    end = text.find(separator, start);
    parts.emplace_back(trimmed(text.substr(start, end - start)));
  }
  return parts;
}

class Connector {
 public:
  explicit Connector(Draft& draft) : draft_(draft), netlist_(draft.netlist) {
    netlist_.cs = add_net({std::nullopt, "cs"}, ChannelType::token);
    netlist_.us = add_net({std::nullopt, "us"}, ChannelType::token);
    for (std::size_t index = 0; index < netlist_.modules.size(); ++index) {
      Instance& module = netlist_.modules[index];
      for (const PortSpec& port : module.kind->ports) {
        auto& nets = module.ports[port.name];
        if (port.direction == Direction::output) nets.push_back(add_net({index, port.name}, port.type));
      }
    }
  }

  void add(const std::string& text, const Location& where) {
    where_ = where;
    const std::vector<std::string> halves = split(text, "->");
    if (halves.size() != 2 || halves[0].empty() || halves[1].empty())
      refuse(fmt::format("expected a connection such as 'gate.out -> line.in', found {}", in_quotes(text)));
    for (const std::string& source : split(halves[0], ",")) {
      const Side from = side_of(source, Direction::output);
      for (const std::string& sink : split(halves[1], ",")) join(from, side_of(sink, Direction::input));
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const { throw InputError(where_, cause); }

  std::size_t add_net(Endpoint driver, ChannelType type) {
    netlist_.nets.push_back({.name = netlist_.name_of(driver), .type = type, .driver = std::move(driver)});
    return netlist_.nets.size() - 1;
  }

  const Kind& kind_at(const Endpoint& end) const {
    return end.module ? *netlist_.modules[*end.module].kind : terminal_ports();
  }

  Group group_named(const std::string& name, bool& is_next) const {
    const auto& groups = draft_.groups;
    if (const auto found = groups.find(name); found != groups.end()) return found->second;
    const std::size_t mark = name.rfind('_');
    const auto array = groups.find(name.substr(0, mark));
    if (array == groups.end() || !array->second.is_array)
      refuse(fmt::format("no module is named {}; {}", in_quotes(name), suggest(name, keys_of(groups))));
    const Group group = array->second;
    const std::string member = name.substr(mark + 1);
    if (member == "first") return {group.first};
    if (member == "last") return {group.first + group.size - 1};
    is_next = member == "next";
    if (is_next) return group;
    refuse(fmt::format("no module is named {0}; '{1}' has {1}_1 to {1}_{2}, {1}_first, {1}_last and {1}_next",
                       in_quotes(name), array->first, group.size));
  }

  void check_port(const Endpoint& end, Direction direction) const {
    const Kind& kind = kind_at(end);
    const PortSpec* port = find_port(kind, end.port);
    if (port && port->direction == direction) return;
    if (port) {
      refuse(fmt::format("'{}' {} a signal, so it belongs on the {} of '->'", netlist_.name_of(end),
                         direction == Direction::input ? "drives" : "takes",
                         direction == Direction::input ? "left" : "right"));
    }
    std::vector<std::string> known;
    for (const PortSpec& spec : kind.ports) {
      if (spec.direction == direction) known.push_back(spec.name);
    }
    if (end.module) {
      refuse(fmt::format("'{}' ({}) has no {} port {}; {}", netlist_.modules[*end.module].name, kind.name,
                         direction == Direction::input ? "input" : "output", in_quotes(end.port),
                         suggest(end.port, known)));
    }
    if (draft_.groups.contains(end.port)) refuse(fmt::format("name a port of '{0}', as {0}.PORT", end.port));
    refuse(fmt::format("{} is neither MODULE.PORT nor a terminal; {}", in_quotes(end.port),
                       suggest(end.port, known)));
  }

  Side side_of(const std::string& text, Direction direction) const {
    Side side{text};
    if (const std::size_t dot = text.find('.'); dot == std::string::npos) {
      side.ends.push_back({std::nullopt, text});
    } else {
      const Group group = group_named(text.substr(0, dot), side.is_next);
      side.is_array = group.is_array;
      for (std::size_t member = 0; member < group.size; ++member)
        side.ends.push_back({group.first + member, text.substr(dot + 1)});
    }
    for (const Endpoint& end : side.ends) check_port(end, direction);
    return side;
  }

  void join(const Side& from, const Side& to) {
    if (from.is_next || (to.is_next && !from.is_array))
      refuse("'_next' belongs on the right of an array, as in 'line.out -> line_next.in'");
    if (from.is_array && to.is_array) {
      if (from.ends.size() != to.ends.size()) {
        refuse(fmt::format(
            "arrays pair up only if they are of one size, but '{}' has {} members and '{}' has {}", from.text,
            from.ends.size(), to.text, to.ends.size()));
      }
      const std::size_t shift = to.is_next ? 1 : 0;
      for (std::size_t at = shift; at < to.ends.size(); ++at) link(from.ends[at - shift], to.ends[at]);
      return;
    }
    for (const Endpoint& driver : from.ends) {
      for (const Endpoint& sink : to.ends) link(driver, sink);
    }
  }

  void link(const Endpoint& driver, const Endpoint& sink) {
    const std::size_t terminal = driver.port == "cs" ? netlist_.cs : netlist_.us;
    const std::size_t index =
        driver.module ? netlist_.modules[*driver.module].ports[driver.port].front() : terminal;
    Net& net = netlist_.nets[index];
    const PortSpec& port = *find_port(kind_at(sink), sink.port);
    const std::string sink_name = netlist_.name_of(sink);
    if (port.type != net.type) {
      refuse(fmt::format("'{}' carries {}s, but '{}' takes {}s", net.name, name_of(net.type), sink_name,
                         name_of(port.type)));
    }
    if (const auto [first, fresh] = first_links_.emplace(sink_name, draft_.links.size());
        !fresh && !port.array) {
      const Link& earlier = draft_.links[first->second];
      refuse(fmt::format("'{}' has two drivers: '{}' (line {}) and '{}'", sink_name,
                         netlist_.nets[earlier.net].name, earlier.where.line, net.name));
    }
    if (net.type == ChannelType::answer && !net.sinks.empty()) {
      refuse(
          fmt::format("'{}' already feeds '{}', and answers go to one consumer, which signals next or fixate",
                      net.name, netlist_.name_of(net.sinks.front())));
    }
    if (draft_.links.size() == most_links)
      refuse(fmt::format("more than the limit of {} connections", most_links));
    net.sinks.push_back(sink);
    draft_.links.push_back({index, sink, where_});
    if (sink.module) {
      netlist_.modules[*sink.module].ports[sink.port].push_back(index);
    } else if (sink.port == "sets") {
      netlist_.sets = index;
    } else {
      (sink.port == "out" ? netlist_.out : netlist_.answer) = index;
    }
  }

  Draft& draft_;
  Netlist& netlist_;
  std::map<std::string, std::size_t> first_links_;
  Location where_;
};

std::vector<std::string> comparator_outputs(const Netlist& netlist) {
  std::vector<std::string> outputs;
  for (const Net& net : netlist.nets) {
    const auto driver = net.driver.module;
    if (net.type == ChannelType::token && driver && is_comparator(*netlist.modules[*driver].kind))
      outputs.push_back(net.name);
  }
  return outputs;
}

}  // namespace

void add_connections(Draft& draft, const Node& connections, const Variables& variables) {
  Connector connector{draft};
  for (const Node& item : connections.as_list()) {
    if (!item.is_scalar()) item.fail("expected a connection such as 'gate.out -> line.in'");
    connector.add(variables.expand(item).as_text(), item.where);
  }
  const Netlist& netlist = draft.netlist;
  for (const Instance& module : netlist.modules) {
    for (const PortSpec& port : module.kind->ports) {
      if (module.ports.at(port.name).empty())
        throw InputError(module.where,
                         fmt::format("nothing drives the input '{}.{}'", module.name, port.name));
    }
  }
  if (!netlist.out && !netlist.answer && !netlist.sets)
    throw InputError(connections.key_where, "the system has no output: connect 'out', 'answer' or 'sets'");
  if (netlist.out && !netlist.answer) {
    const std::vector<std::string> outputs = comparator_outputs(netlist);
    if (outputs.size() == 1) connector.add(outputs.front() + " -> answer", connections.key_where);
  }
}

void check_needs(const Draft& draft) {
  const Netlist& netlist = draft.netlist;
  for (const Link& link : draft.links) {
    const Net& net = netlist.nets[link.net];
    if (net.type != ChannelType::answer || !link.sink.module) continue;
    const Instance& sink = netlist.modules[*link.sink.module];
    const Instance& driver = netlist.modules[*net.driver.module];
    const Extra provided = driver.kind->provides ? driver.kind->provides(driver.parameters) : Extra{};
    if (sink.kind->needs == Extra::none || provided == sink.kind->needs) continue;
    throw InputError(
        link.where,
        fmt::format("'{}' ({}) needs answers that carry {}, and those of '{}' ({}) do not", sink.name,
                    sink.kind->name, sink.kind->needs.name(), driver.name, driver.kind->name));
  }
}

}  // namespace tapline
