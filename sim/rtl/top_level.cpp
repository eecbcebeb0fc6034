#include "sim/rtl/top_level.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/rtl/wires.hpp"
#include "topologies/config/text.hpp"

namespace tapline::rtl {
namespace {

constexpr std::string_view top_heading = R"(// Written by `tapline rtl`.
// Hold `rst` high for one rising edge or more. The first edge after that is edge 0.
// Data crosses a channel on a rising edge where its `valid` and `ready` are both high.
//   mode:    0 clear, 1 prime, 2 learn, 3 settle, 4 recall
//   content: 0 blank, 1 frame, 2 end, 3 unknown, 4 ambiguous, 5 absent
//   frame:   pixel 0 is in the lowest bits; it means nothing unless the content is 1
)";

class TopLevel {
 public:
  TopLevel(const Netlist& netlist, Bits pixel_bits) : netlist_(netlist), pixel_bits_(pixel_bits) {}

  std::string text(const std::vector<Block>& blocks) {
    std::string text =
        fmt::format("{}module tapline_top (\n    {}\n);\n", top_heading, joined(ports(), ",\n    "));
    for (const Net& net : netlist_.nets) text += channel(net) + "\n";
    for (const TerminalNet& terminal : terminals_of(netlist_)) text += assignments(terminal) + "\n";
    for (const Block& block : blocks) text += instance(block) + "\n";
    return text + "endmodule\n";
  }

 private:
  std::string wire(const Net& net, std::string_view field) const { return wire_name(netlist_, net, field); }

  std::vector<std::string> ports() const {
    std::vector<std::string> ports{"input wire clk", "input wire rst"};
    for (const TerminalNet& terminal : terminals_of(netlist_)) {
      for (const Field& field : fields_of(netlist_.nets[terminal.net], pixel_bits_)) {
        ports.push_back(fmt::format("{} {}{}_{}", field.from_driver == terminal.is_input ? "input" : "output",
                                    field.type(), terminal.name, field.name));
      }
    }
    return ports;
  }

  std::string channel(const Net& net) const {
    std::string text = fmt::format("  // The channel {}\n", net.name);
    std::vector<std::string> driven;
    for (const Field& field : fields_of(net, pixel_bits_)) {
      text += fmt::format("  {}{};\n", field.type(), wire(net, field.name));
      if (field.from_driver) driven.push_back(wire(net, field.name));
    }
    if (!net.sinks.empty()) {
      return text + fmt::format("  wire [{0}:0] {1};\n  assign {2} = &{1};\n", net.sinks.size() - 1,
                                wire(net, "sinks"), wire(net, "ready"));
    }
    if (net.type == ChannelType::answer) text += fmt::format("  assign {} = 0;\n", wire(net, "fixate"));
    return text + fmt::format("  assign {} = 1;\n  wire {} = &{{{}}};\n", wire(net, "ready"),
                              wire(net, "unused"), joined(driven));
  }

  /// What one more sink of a net connects each field to. Sinks take a token together, so each sees `valid`
  /// only when the others are ready.
  std::map<std::string, std::string> add_sink(const Net& net, bool is_terminal) {
    std::map<std::string, std::string> wires;
    for (const Field& field : fields_of(net, pixel_bits_)) wires[field.name] = wire(net, field.name);
    const std::size_t sink = sinks_so_far_[&net]++;
    if (net.sinks.size() > 1) {
      // The outside may wait for `valid` before it raises `ready`. No module does.
      wires["valid"] +=
          is_terminal ? fmt::format(" && &({} | {}'d1 << {})", wire(net, "sinks"), net.sinks.size(), sink)
                      : " && " + wire(net, "ready");
    }
    wires["ready"] = fmt::format("{}[{}]", wire(net, "sinks"), sink);
    return wires;
  }

  std::string assignments(const TerminalNet& terminal) {
    const Net& net = netlist_.nets[terminal.net];
    const auto as_sink = terminal.is_input ? std::map<std::string, std::string>{} : add_sink(net, true);
    std::string text;
    for (const Field& field : fields_of(net, pixel_bits_)) {
      std::string target = terminal.name + "_" + field.name;
      std::string source = terminal.is_input ? wire(net, field.name) : as_sink.at(field.name);
      if (field.from_driver == terminal.is_input) std::swap(target, source);
      text += fmt::format("  assign {} = {};\n", target, source);
    }
    return text;
  }

  std::string instance(const Block& block) {
    const Instance& module = *block.instance;
    std::vector<std::string> parameters;
    parameters.reserve(block.parameters.size());
    for (const auto& [name, value] : block.parameters) {
      parameters.push_back(connection(name, std::to_string(value)));
    }
    std::vector<std::string> ports;
    for (const PortSpec& port : module.kind->ports) connect(port, module.ports.at(port.name), ports);
    return instantiation(module.kind->name, parameters, instance_name(module), std::move(ports));
  }

  void connect(const PortSpec& port, const std::vector<std::size_t>& nets, std::vector<std::string>& ports) {
    const Net& first = netlist_.nets[nets.front()];
    std::map<std::string, std::vector<std::string>> wires;
    if (port.direction == Direction::input) {
      for (const std::size_t net : nets) {
        for (auto& [field, name] : add_sink(netlist_.nets[net], false)) wires[field].push_back(name);
      }
    }
    for (const Field& field : fields_of(first, pixel_bits_)) {
      std::vector<std::string>& parts = wires[field.name];
      if (port.direction == Direction::output) parts = {wire(first, field.name)};
      // A concatenation begins with its highest bits.
      std::ranges::reverse(parts);
      ports.push_back(
          connection(port.name + "_" + field.name,
                     parts.size() == 1 ? parts.front() : "{" + joined(parts, ",\n          ") + "}"));
    }
  }

  const Netlist& netlist_;
  Bits pixel_bits_;
  std::map<const Net*, std::size_t> sinks_so_far_;
};

}  // namespace

std::string top_level(const Netlist& netlist, const std::vector<Block>& blocks, Bits pixel_bits) {
  return TopLevel(netlist, pixel_bits).text(blocks);
}

}  // namespace tapline::rtl
