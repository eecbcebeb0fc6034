#include "sim/rtl/top_level.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "modules/core/text.hpp"
#include "topologies/netlist/words.hpp"

namespace tapline::rtl {
namespace {

constexpr std::string_view top_heading = R"(// Written by `tapline rtl`.
// Hold `rst` high for one rising edge or more. The first edge after that is edge 0.
// Data crosses a channel on a rising edge where its `valid` and `ready` are both high.
//   mode:    0 clear, 1 prime, 2 learn, 3 settle, 4 recall
//   content: 0 blank, 1 frame, 2 end, 3 unknown, 4 ambiguous, 5 absent
//   frame:   pixel 0 is in the lowest bits; it means nothing unless the content is 1
)";

/// A port of a module or of a nested topology, and the nets at it.
struct Attachment {
  std::string port;
  bool is_input = true;
  std::vector<std::size_t> nets;
  std::optional<std::size_t> module{};  ///< None for a topology, whose ports have their nets' own wires.
  std::vector<ChannelWire> idle{};      ///< The extra wires of an output, if no module reads them.
  bool ignores_scores = false;
};

/// What one level instantiates.
struct Child {
  std::string name;
  std::string module;
  std::vector<std::string> parameters;
  std::vector<Attachment> ports;
  bool reports_full = true;
  bool reports_overflow = true;
};

/// Writes one Verilog module: a port for each wire that crosses its boundary, its channels, and its children.
class Level {
 public:
  Level(const Design& design, std::vector<Attachment> boundary, std::vector<Child> children)
      : design_(design), boundary_(std::move(boundary)), children_(std::move(children)) {
    for (const Attachment& port : boundary_) {
      for (const ChannelWire& signal : signals(port.nets.front()))
        taken_.insert(port.port + "_" + signal.name);
    }
    for (const Attachment& port : boundary_) note(port.nets.front(), port.is_input, port.port);
    for (const Child& child : children_) {
      const bool one_output = std::ranges::count(child.ports, false, &Attachment::is_input) == 1;
      for (const Attachment& port : child.ports) {
        for (const std::size_t net : port.nets)
          note(net, !port.is_input, one_output ? child.name : child.name + "_" + port.port);
      }
    }
  }

  std::string wire(std::size_t net, std::string_view signal) const {
    return channels_.at(net).prefix + std::string{signal};
  }

  std::string text(const std::string& name) {
    std::string text = fmt::format("module {} (\n    {}\n);\n", name, joined(ports(), ",\n    "));
    for (const auto& [net, channel] : channels_) text += declarations(net, channel.sinks) + "\n";
    for (const Attachment& port : boundary_) text += assignments(port) + "\n";
    for (const Child& child : children_) text += instance(child) + "\n";
    for (const auto& [status, wires] : statuses_)
      text += fmt::format("  assign {} = {};\n", status, wires.empty() ? "0" : joined(wires, " || "));
    return text + "endmodule\n";
  }

 private:
  struct Channel {
    std::string prefix;
    std::size_t sinks = 0;
    std::size_t connected = 0;  ///< Sinks so far.
  };

  std::vector<ChannelWire> signals(std::size_t net) const {
    return design_.signals_of(design_.netlist.nets[net]);
  }

  void note(std::size_t net, bool drives, const std::string& driver) {
    Channel& channel = channels_[net];
    if (!drives) {
      ++channel.sinks;
      return;
    }
    const std::vector<ChannelWire> all = signals(net);
    const auto is_taken = [&](const ChannelWire& signal) {
      return taken_.contains(channel.prefix + signal.name);
    };
    for (channel.prefix = "c_" + driver + "_"; std::ranges::any_of(all, is_taken);) channel.prefix += "_";
    for (const ChannelWire& signal : all) taken_.insert(channel.prefix + signal.name);
  }

  std::vector<std::string> ports() const {
    std::vector<std::string> ports{"input wire clk", "input wire rst"};
    for (const Attachment& port : boundary_) {
      for (const ChannelWire& signal : signals(port.nets.front())) {
        ports.push_back(fmt::format("{} {}{}_{}", signal.from_driver == port.is_input ? "input" : "output",
                                    wire_type(signal), port.port, signal.name));
      }
    }
    for (const std::string& status : keys_of(statuses_)) ports.push_back("output wire " + status);
    return ports;
  }

  std::string declarations(std::size_t net, std::size_t sinks) const {
    std::string text = fmt::format("  // The channel {}\n", design_.netlist.nets[net].name);
    std::string unread;
    std::string shared;
    std::vector<std::string> driven;
    for (const ChannelWire& signal : signals(net)) {
      text += fmt::format("  {}{};\n", wire_type(signal), wire(net, signal.name));
      if (signal.from_driver) {
        driven.push_back(wire(net, signal.name));
      } else {
        unread +=
            fmt::format("  assign {} = {:d};\n", wire(net, signal.name), signal.name.ends_with("ready"));
      }
      if (signal.name.ends_with("ready") && sinks > 0) {
        shared += fmt::format("  wire [{0}:0] {1}_sinks;\n  assign {1} = &{1}_sinks;\n", sinks - 1,
                              wire(net, signal.name));
      }
    }
    if (sinks == 0)
      return text + unread + fmt::format("  wire {} = &{{{}}};\n", wire(net, "unused"), joined(driven));
    if (design_.netlist.nets[net].scored) {
      shared += fmt::format("  wire {} = &{{{}, {}}};\n", wire(net, "unused"), wire(net, "label"),
                            wire(net, "score"));
    }
    return text + shared;
  }

  /// Adds a sink to a net, and returns the expression that each of its signals connects to. All sinks take a
  /// token on the same edge, so each sees `valid` only when the others are ready.
  std::map<std::string, std::string> add_sink(std::size_t net, bool is_outside) {
    std::map<std::string, std::string> wires;
    for (const ChannelWire& signal : signals(net)) wires[signal.name] = wire(net, signal.name);
    Channel& channel = channels_.at(net);
    const std::size_t sink = channel.connected++;
    for (const auto& [valid, ready] : {std::pair{"valid", "ready"}, {"word_valid", "word_ready"}}) {
      if (!wires.contains(valid)) continue;
      const std::string all = wire(net, ready) + "_sinks";
      // The outside may wait for `valid` before it raises `ready`. No module does, but one may pass words
      // out.
      const bool may_wait = is_outside || valid == std::string_view{"word_valid"};
      if (channel.sinks > 1) {
        wires[valid] += may_wait ? fmt::format(" && &({} | {}'d1 << {})", all, channel.sinks, sink)
                                 : " && " + wire(net, ready);
      }
      wires[ready] = fmt::format("{}[{}]", all, sink);
    }
    return wires;
  }

  std::string assignments(const Attachment& port) {
    const std::size_t net = port.nets.front();
    const auto as_sink = port.is_input ? std::map<std::string, std::string>{} : add_sink(net, true);
    std::string text;
    for (const ChannelWire& signal : signals(net)) {
      std::string target = port.port + "_" + signal.name;
      std::string source = port.is_input ? wire(net, signal.name) : as_sink.at(signal.name);
      if (signal.from_driver == port.is_input) std::swap(target, source);
      text += fmt::format("  assign {} = {};\n", target, source);
    }
    return text;
  }

  std::string instance(const Child& child) {
    std::string wires;
    std::vector<std::string> ports;
    const auto add_wire = [&](const ChannelWire& signal, const std::string& port, const std::string& name) {
      wires += fmt::format("  {}{}{};\n", wire_type(signal), name, signal.from_driver ? "" : " = 0");
      ports.push_back(connection(port, name));
    };
    for (const Attachment& port : child.ports) {
      wires += connect(port, ports);
      for (const ChannelWire& signal : port.idle)
        add_wire(signal, port.port + "_" + signal.name, "unused_" + wire(port.nets.front(), signal.name));
    }
    for (auto& [status, sources] : statuses_) {
      if (status == "full" ? child.reports_full : child.reports_overflow)
        add_wire({}, status, sources.emplace_back(fmt::format("s_{}_{}", child.name, status)));
    }
    return wires + instantiation(child.module, child.parameters, instance_path(child.name), std::move(ports));
  }

  /// Adds the port's connections to `ports`, and returns the text of any buffers that it needs.
  std::string connect(const Attachment& port, std::vector<std::string>& ports) {
    const std::size_t first = port.nets.front();
    const Endpoint sink{port.module, port.port};
    const auto is_buffered = [&](std::size_t net) {
      return port.is_input && needs_buffer(design_.netlist, design_.netlist.nets[net], sink);
    };
    std::string buffers;
    std::map<std::string, std::vector<std::string>> wires;
    for (const std::size_t net : port.is_input ? port.nets : std::vector<std::size_t>{}) {
      std::map<std::string, std::string> own = add_sink(net, false);
      if (is_buffered(net)) buffers += buffer(net, sink, own);
      for (auto& [signal, name] : own) wires[signal].push_back(name);
    }
    for (const ChannelWire& signal :
         is_buffered(first) ? design_.signals_of(design_.netlist.nets[first], sink) : signals(first)) {
      if (port.ignores_scores && is_of_score(signal)) continue;
      std::vector<std::string>& parts = wires[signal.name];
      if (!port.is_input) parts = {wire(first, signal.name)};
      // A concatenation begins with its highest bits.
      std::ranges::reverse(parts);
      ports.push_back(
          connection(port.port + "_" + signal.name,
                     parts.size() == 1 ? parts.front() : "{" + joined(parts, ",\n          ") + "}"));
    }
    return buffers;
  }

  /// Puts a tapline_word_buffer before the latest sink of a net, and changes `wires` to those behind it.
  std::string buffer(std::size_t number, const Endpoint& sink, std::map<std::string, std::string>& wires) {
    const Net& net = design_.netlist.nets[number];
    const std::optional<Bits> from = design_.word_bits(net);
    const std::optional<Bits> to = design_.word_bits(net, sink);
    const Bits frame = design_.frame_bits(net);
    const std::string name =
        fmt::format("{}${}{}", instance_path(local_name(design_.netlist.modules[*sink.module].name)),
                    wire(number, ""), channels_.at(number).connected);
    std::string text = from ? fmt::format("  assign {} = 1;\n", wires["word_ready"]) : "";
    std::vector<std::string> ports{
        connection("sink_ready", wires["ready"]),
        connection("transfer", wire(number, "valid") + " && " + wire(number, "ready")),
        connection("in_mode", wires["mode"]),
        connection("in_content", wires["content"]),
        connection("in_write", from ? wires["word_valid"] : "1'b0"),
        connection("in_data", wires[from ? "word" : "frame"])};
    const auto add_output = [&](const char* port, const ChannelWire& signal) {
      text += fmt::format("  {}{};\n", wire_type(signal), wires[signal.name] = name + "_" + signal.name);
      ports.push_back(connection(port, wires[signal.name]));
    };
    add_output("out_mode", {"mode", Bits{3}});
    add_output("out_content", {"content", Bits{3}});
    add_output("out_data", {to ? "word" : "frame", to.value_or(frame)});
    to ? add_output("out_index", {"index", Bits{32}}) : ports.push_back(connection("out_index", "32'd0"));
    return text +
           instantiation("tapline_word_buffer",
                         {connection("BITS", frame.count), connection("FROM", from.value_or(Bits{}).count),
                          connection("TO", to.value_or(Bits{}).count)},
                         name, std::move(ports));
  }

  const Design& design_;
  std::vector<Attachment> boundary_;
  std::vector<Child> children_;
  std::map<std::size_t, Channel> channels_;  ///< By net.
  std::set<std::string> taken_;
  std::map<std::string, std::vector<std::string>> statuses_{{"full", {}}, {"overflow", {}}};
};

Child module_child(const Design& design, std::size_t number) {
  const Instance& module = design.netlist.modules[number];
  const ModuleResult& result = design.run.modules[number];
  const Verilog& verilog = *module.kind->verilog;
  Child child{std::string{local_name(module.name)},
              verilog.module,
              {},
              {},
              verilog.reports_full,
              verilog.reports_overflow};
  for (const auto& [name, value] : result.hardware.parameters)
    child.parameters.push_back(connection(name, value));
  for (const auto& [name, value] : result.preload.parameters)
    child.parameters.push_back(connection(name, value));
  if (!result.preload.parameters.empty()) {
    child.parameters.insert(
        child.parameters.end(),
        {connection("PRELOADED", 1), connection("PRELOAD", '"' + preload_prefix(module) + '"')});
  }
  for (const PortSpec& port : module.kind->ports) {
    const std::vector<std::size_t>& nets = module.ports.at(port.name);
    const bool has_idle_wires = port.type == ChannelType::answer &&
                                !has_extra_wires(design.netlist, design.netlist.nets[nets.front()]);
    child.ports.push_back({port.name, port.direction == Direction::input, nets, number,
                           has_idle_wires ? verilog.extra_wires : std::vector<ChannelWire>{},
                           port.type == ChannelType::token && !port.scored});
  }
  return child;
}

/// The nets that have an end on each side of a nested topology's boundary, named by its ports.
std::vector<Attachment> boundary_of(const Netlist& netlist, const Block& block) {
  const auto inside = [&](const Endpoint& end) {
    return end.module && netlist.modules[*end.module].name.starts_with(block.name + ".");
  };
  std::vector<Attachment> boundary;
  std::set<std::size_t> seen;
  for (const auto& [port, number] : block.ports) {
    const Net& net = netlist.nets[number];
    const bool crosses = std::ranges::any_of(
        net.sinks, [&](const Endpoint& sink) { return inside(sink) != inside(net.driver); });
    if (crosses && seen.insert(number).second) boundary.push_back({port, !inside(net.driver), {number}});
  }
  return boundary;
}

}  // namespace

std::string connection(std::string_view port, std::string_view value) {
  return fmt::format(".{}({})", port, value);
}

std::string connection(std::string_view port, std::uint64_t value) {
  return connection(port, std::to_string(value));
}

std::string instantiation(std::string_view module, const std::vector<std::string>& parameters,
                          std::string_view name, std::vector<std::string> ports) {
  ports.insert(ports.begin(), {connection("clk", "clk"), connection("rst", "rst")});
  const auto list = [](const std::vector<std::string>& items) {
    return "(\n      " + joined(items, ",\n      ") + "\n  )";
  };
  return fmt::format("  {} {}{} {};\n", module, parameters.empty() ? "" : "#" + list(parameters) + " ", name,
                     list(ports));
}

std::string instance_path(std::string_view module) {
  std::string path = "m_";
  for (const char letter : module) path += letter == '.' ? ".m_" : std::string{letter};
  return path;
}

std::array<std::string, 2> part_prefixes(std::string_view module) {
  const std::string path = "top." + instance_path(module);
  return {path + ".", path + "$"};
}

std::string preload_prefix(const Instance& module) { return "preload/" + module.name + "."; }

Hierarchy hierarchy_of(const Design& design) {
  const Netlist& netlist = design.netlist;
  Hierarchy hierarchy{{}, std::vector<std::string>(netlist.nets.size())};
  std::map<std::string_view, std::vector<Child>> children;
  std::map<std::string_view, std::vector<std::size_t>> driven;
  for (std::size_t number = 0; number < netlist.modules.size(); ++number)
    children[block_of(netlist.modules[number].name)].push_back(module_child(design, number));
  for (std::size_t net = 0; net < netlist.nets.size(); ++net) {
    const auto& driver = netlist.nets[net].driver.module;
    driven[driver ? block_of(netlist.modules[*driver].name) : ""].push_back(net);
  }

  const auto write = [&](std::string_view path, const std::string& module,
                         const std::vector<Attachment>& boundary) {
    Level level(design, boundary, std::move(children[path]));
    for (const std::size_t net : driven[path])
      hierarchy.wires[net] = (path.empty() ? "" : instance_path(path) + ".") + level.wire(net, "");
    hierarchy.files[module + ".v"] = std::string{top_heading} + level.text(module);
  };
  // Inner blocks come first.
  for (auto block = netlist.blocks.rbegin(); block != netlist.blocks.rend(); ++block) {
    if (children[block->name].empty()) continue;
    std::string module = "tapline_top_" + block->name;
    std::ranges::replace(module, '.', '_');
    while (hierarchy.files.contains(module + ".v")) module += "_";
    const std::vector<Attachment> boundary = boundary_of(netlist, *block);
    write(block->name, module, boundary);
    children[block_of(block->name)].push_back({std::string{local_name(block->name)}, module, {}, boundary});
  }
  std::vector<Attachment> terminals;
  for (const TerminalNet& terminal : terminals_of(netlist))
    terminals.push_back({terminal.name, terminal.is_input, {terminal.net}});
  write("", "tapline_top", terminals);
  return hierarchy;
}

}  // namespace tapline::rtl
