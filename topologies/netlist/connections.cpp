#include <fmt/format.h>

#include <span>
#include <utility>

#include "modules/core/limits.hpp"
#include "modules/core/text.hpp"
#include "topologies/netlist/draft.hpp"

namespace tapline {
namespace {

constexpr std::size_t most_links = 20 * limits::modules;

/// What one side of a connection names.
struct Side {
  std::string text;
  std::vector<Pin> ends{};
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

std::string pin_name(const Draft& draft, const Pin& pin) {
  const auto module = pin.owner.module;
  return module ? draft.netlist.modules[*module].name + "." + pin.port : pin.owner.scope->path_of(pin.port);
}

class Connector {
 public:
  Connector(Draft& draft, const Scope& scope) : draft_(draft), scope_(scope) {}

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

  bool is_driven(const Pin& pin) const { return draft_.first_connections.contains(pin_name(draft_, pin)); }

  /// Connects `answer` if only one comparator, or one block's unread `answer`, could give it.
  void add_default_answer(const Location& where) {
    std::vector<Pin> outputs;
    for (const auto& [name, group] : scope_.groups) {
      if (group.is_array) continue;
      const Member member = group.members.front();
      if (const Pin pin{member, "answer"}; !member.module) {
        if (has_port(pin, Direction::output) && is_driven(pin) && !read_answers_.contains(member.scope))
          outputs.push_back(pin);
      } else if (is_comparator(kind_at(member))) {
        for (const PortSpec& port : kind_at(member).ports) {
          if (port.direction == Direction::output && port.type == ChannelType::token)
            outputs.push_back({member, port.name});
        }
      }
    }
    where_ = where;
    if (outputs.size() == 1) link(outputs.front(), {{.scope = &scope_}, "answer"});
  }

  void add_default_loops(const Registry& registry) {
    for (const auto& [name, group] : scope_.groups) {
      const Member member = group.members.front();
      const std::optional<DefaultLoop>& loop = kind_at(member).default_loop;
      if (group.is_array || !loop || is_driven({member, loop->to})) continue;
      where_ = draft_.netlist.modules[*member.module].where;
      Pin driver{member, loop->from};
      for (const DefaultLoop::Stage& stage : loop->through) {
        std::string own = name + "_" + stage.name;
        while (scope_.groups.contains(own)) own += "_";
        const Kind* kind = registry.find(stage.kind);
        const Member added{draft_.netlist.modules.size()};
        draft_.netlist.modules.push_back(
            {.name = scope_.path_of(own), .group = scope_.path_of(own), .kind = kind, .where = where_});
        link(driver, {added, kind->ports.front().name});
        driver = {added, kind->ports.back().name};
      }
      link(driver, {member, loop->to});
    }
  }

  void refuse_undriven_modules() const {
    for (const Node& entry : scope_.text->at("modules").children) {
      if (!scope_.groups.contains(entry.key)) continue;
      for (const Member& member : scope_.groups.at(entry.key).members) {
        if (!member.module) continue;
        for (const PortSpec& port : kind_at(member).ports) {
          if (const Pin pin{member, port.name}; port.direction == Direction::input && !is_driven(pin))
            throw InputError(entry.key_where,
                             fmt::format("nothing drives the input '{}'{}", pin_name(draft_, pin),
                                         port.size.empty() ? ". " + port.description : ""));
        }
      }
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const { throw InputError(where_, cause); }

  const Kind& kind_at(const Member& member) const {
    return member.module ? *draft_.netlist.modules[*member.module].kind : member.scope->ports;
  }

  /// From outside, a block's ports point the other way.
  bool points(const Member& member, const PortSpec& port, Direction direction) const {
    return (port.direction == direction) == (member.module || member.scope == &scope_);
  }

  bool has_port(const Pin& pin, Direction direction) const {
    const PortSpec* port = find_port(kind_at(pin.owner), pin.port);
    return port != nullptr && points(pin.owner, *port, direction);
  }

  Group group_named(const std::string& name, bool& is_next) const {
    const auto& groups = scope_.groups;
    if (const auto found = groups.find(name); found != groups.end()) return found->second;
    const std::size_t mark = name.rfind('_');
    const auto array = groups.find(name.substr(0, mark));
    if (array == groups.end() || !array->second.is_array)
      refuse(fmt::format("no module is named {}; {}", in_quotes(name), suggest(name, keys_of(groups))));
    const Group& group = array->second;
    const std::string member = name.substr(mark + 1);
    if (member == "first") return {{group.members.front()}};
    if (member == "last") return {{group.members.back()}};
    is_next = member == "next";
    if (is_next) return group;
    refuse(fmt::format("no module is named {0}; '{1}' has {1}_1 to {1}_{2}, {1}_first, {1}_last and {1}_next",
                       in_quotes(name), array->first, group.members.size()));
  }

  void check_port(const Pin& pin, Direction direction) const {
    if (has_port(pin, direction)) return;
    const Member& owner = pin.owner;
    const Kind& kind = kind_at(owner);
    const bool wants_input = direction == Direction::input;
    if (find_port(kind, pin.port)) {
      refuse(fmt::format("'{}' {} a signal, so it belongs on the {} of '->'", pin_name(draft_, pin),
                         wants_input ? "drives" : "takes", wants_input ? "left" : "right"));
    }
    std::vector<std::string> known;
    for (const PortSpec& spec : kind.ports) {
      if (points(owner, spec, direction)) known.push_back(spec.name);
    }
    if (owner.scope != &scope_) {
      refuse(fmt::format("'{}' ({}) has no {} port {}; {}",
                         owner.module ? draft_.netlist.modules[*owner.module].name : owner.scope->path,
                         owner.module ? kind.name : owner.scope->topology, wants_input ? "input" : "output",
                         in_quotes(pin.port), suggest(pin.port, known)));
    }
    if (scope_.groups.contains(pin.port)) refuse(fmt::format("name a port of '{0}', as {0}.PORT", pin.port));
    refuse(fmt::format("{} is neither MODULE.PORT nor {}; {}", in_quotes(pin.port),
                       scope_.text->find("ports") ? "one of `ports`" : "a terminal",
                       suggest(pin.port, known)));
  }

  Side side_of(const std::string& text, Direction direction) const {
    Side side{text};
    if (const std::size_t dot = text.find('.'); dot == std::string::npos) {
      side.ends.push_back({{.scope = &scope_}, text});
    } else {
      const Group group = group_named(text.substr(0, dot), side.is_next);
      side.is_array = group.is_array;
      for (const Member& member : group.members) side.ends.push_back({member, text.substr(dot + 1)});
    }
    for (const Pin& pin : side.ends) check_port(pin, direction);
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
    for (const Pin& driver : from.ends) {
      for (const Pin& sink : to.ends) link(driver, sink);
    }
  }

  void link(const Pin& driver, const Pin& sink) {
    const auto [first, fresh] =
        draft_.first_connections.emplace(pin_name(draft_, sink), draft_.connections.size());
    if (!fresh && !find_port(kind_at(sink.owner), sink.port)->array) {
      const Connection& earlier = draft_.connections[first->second];
      refuse(fmt::format("'{}' has two drivers: '{}' (line {}) and '{}'", first->first,
                         pin_name(draft_, earlier.driver), earlier.where.line, pin_name(draft_, driver)));
    }
    if (const Scope* block = driver.owner.scope; block && block != &scope_) {
      if (!is_driven(driver)) {
        refuse(fmt::format("'{}' gives nothing, since {} connects nothing to its '{}'",
                           pin_name(draft_, driver), in_quotes(block->topology), driver.port));
      }
      if (driver.port == "answer") read_answers_.insert(block);
    }
    if (draft_.connections.size() == most_links)
      refuse(fmt::format("more than the limit of {} connections", most_links));
    draft_.connections.push_back({driver, sink, where_, scope_.depth});
  }

  Draft& draft_;
  const Scope& scope_;
  std::set<const Scope*> read_answers_;
  Location where_;
};

/// An item under `connections`: one connection, or a choice between two lists of them.
void add_written(Connector& connector, Variables& variables, const Node& item) {
  if (is_conditional(item)) {
    const Node* branch = variables.branch_of(item);
    if (!branch) return;
    for (const Node& chosen : branch->is_list() ? std::span{branch->children} : std::span{branch, 1})
      add_written(connector, variables, chosen);
    return;
  }
  if (!item.is_scalar()) item.fail("expected a connection such as 'gate.out -> line.in'");
  variables.use(item);
  connector.add(variables.expand(item).as_text(), item.where);
}

bool is_block_port(const Pin& pin) {
  return pin.owner.scope != nullptr && pin.owner.scope->parent != nullptr;
}

/// Finds the net of each connection. Those that end at a module or a terminal become links.
class NetMaker {
 public:
  explicit NetMaker(Draft& draft) : draft_(draft), netlist_(draft.netlist) {
    netlist_.cs = add_net({std::nullopt, "cs"}, ChannelType::token);
    netlist_.us = add_net({std::nullopt, "us"}, ChannelType::token);
    for (std::size_t index = 0; index < netlist_.modules.size(); ++index) {
      Instance& module = netlist_.modules[index];
      for (const PortSpec& port : module.kind->ports) {
        auto& nets = module.ports[port.name];
        if (port.direction == Direction::input) continue;
        nets.push_back(add_net({index, port.name}, port.type));
        netlist_.nets.back().scored = port.scored;
      }
    }
  }

  /// Follows `connection` back through the ports of blocks, until its driver is a module or a terminal. It
  /// takes the location of the outermost connection on the way, which is the likeliest to be at fault.
  void trace_back(Connection& connection) {
    std::vector<Connection*> way{&connection};
    while (is_block_port(way.back()->driver)) {
      const Pin& port = way.back()->driver;
      const std::string name = pin_name(draft_, port);
      const auto found = draft_.first_connections.find(name);
      if (found == draft_.first_connections.end())
        throw InputError(port.owner.scope->where, fmt::format("nothing drives the input '{}'", name));
      if (way.size() > draft_.connections.size())
        throw InputError(way.back()->where, fmt::format("'{}' is driven only by itself", name));
      way.push_back(&draft_.connections[found->second]);
    }
    for (; way.size() > 1; way.pop_back()) {
      const Connection& before = *way.back();
      Connection& after = *way[way.size() - 2];
      after.driver = before.driver;
      if (before.depth >= after.depth) continue;
      after.where = before.where;
      after.depth = before.depth;
    }
  }

  void link(const Connection& connection) {
    const Pin& driver = connection.driver;
    const Endpoint sink{connection.sink.owner.module, connection.sink.port};
    const std::size_t terminal = driver.port == "cs" ? netlist_.cs : netlist_.us;
    const std::size_t index =
        driver.owner.module ? netlist_.modules[*driver.owner.module].ports[driver.port].front() : terminal;
    if (is_block_port(connection.sink)) {
      netlist_.blocks[connection.sink.owner.scope->block].ports[sink.port] = index;
      return;
    }
    Net& net = netlist_.nets[index];
    const PortSpec& port =
        *find_port(sink.module ? *netlist_.modules[*sink.module].kind : terminal_ports(), sink.port);
    if (port.type != net.type) {
      throw InputError(connection.where,
                       fmt::format("'{}' carries {}s, but '{}' takes {}s", net.name, name_of(net.type),
                                   netlist_.name_of(sink), name_of(port.type)));
    }
    if (port.scored && !net.scored) {
      throw InputError(connection.where, fmt::format("'{}' takes a label and its score, and '{}' gives none",
                                                     netlist_.name_of(sink), net.name));
    }
    if (net.type == ChannelType::answer && !net.sinks.empty()) {
      throw InputError(
          connection.where,
          fmt::format("'{}' already feeds '{}', and answers go to one consumer, which signals next or fixate",
                      net.name, netlist_.name_of(net.sinks.front())));
    }
    net.sinks.push_back(sink);
    draft_.links.push_back({index, sink, connection.where});
    if (sink.module) {
      netlist_.modules[*sink.module].ports[sink.port].push_back(index);
    } else if (sink.port == "sets") {
      netlist_.sets = index;
    } else {
      (sink.port == "out" ? netlist_.out : netlist_.answer) = index;
    }
  }

 private:
  std::size_t add_net(Endpoint driver, ChannelType type) {
    netlist_.nets.push_back({.name = netlist_.name_of(driver), .type = type, .driver = std::move(driver)});
    return netlist_.nets.size() - 1;
  }

  Draft& draft_;
  Netlist& netlist_;
};

}  // namespace

void add_connections(Draft& draft, Scope& scope, const Registry& registry) {
  const Node& connections = scope.text->at("connections");
  Connector connector{draft, scope};
  for (const Node& item : connections.as_list()) add_written(connector, scope.variables, item);
  connector.add_default_loops(registry);
  connector.refuse_undriven_modules();

  const auto gives = [&](const std::string& port) { return connector.is_driven({{.scope = &scope}, port}); };
  const Node* declared = scope.text->find("ports");
  bool has_output = false;
  for (const PortSpec& port : scope.ports.ports) {
    if (port.direction != Direction::input) continue;
    if (declared && !gives(port.name))
      declared->fail(fmt::format("nothing drives the output '{}'", port.name));
    has_output = has_output || gives(port.name);
  }
  if (!has_output) {
    throw InputError(connections.key_where,
                     declared ? "the topology has no output: list one under `ports`"
                              : "the system has no output: connect 'out', 'answer' or 'sets'");
  }
  if (declared == nullptr && gives("out") && !gives("answer"))
    connector.add_default_answer(connections.key_where);
}

void make_nets(Draft& draft) {
  NetMaker maker{draft};
  for (Connection& connection : draft.connections) {
    maker.trace_back(connection);
    maker.link(connection);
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
                    sink.kind->name, name_of(sink.kind->needs), driver.name, driver.kind->name));
  }
}

}  // namespace tapline
