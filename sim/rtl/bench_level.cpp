#include "sim/rtl/bench_level.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "modules/core/resource.hpp"
#include "sim/rtl/wires.hpp"
#include "topologies/config/text.hpp"

namespace tapline::rtl {
namespace {

std::string design_under_test(const Netlist& netlist, Bits pixel_bits) {
  std::string wires;
  std::vector<std::string> ports;
  for (const TerminalNet& terminal : terminals_of(netlist)) {
    for (const Field& field : fields_of(netlist.nets[terminal.net], pixel_bits)) {
      const std::string name = terminal.name + "_" + field.name;
      wires += fmt::format("  {}{};\n", field.type(), name);
      ports.push_back(connection(name, name));
    }
  }
  return wires + "\n" + instantiation("top", {}, "dut", std::move(ports));
}

std::string driver(const Netlist& netlist, Bits pixel_bits) {
  std::vector<std::string> parameters{connection("STEPS", "STEPS")};
  std::vector<std::string> ports{connection("step", "step"), connection("script_ends", "script_ends")};
  for (const auto& [name, width, net] :
       {std::tuple{"cs_", "CS_BITS", netlist.cs}, {"us_", "US_BITS", netlist.us}}) {
    const std::vector<Field> fields = fields_of(netlist.nets[net], pixel_bits);
    for (const Field& field : fields) ports.push_back(connection(name + field.name, name + field.name));
    parameters.push_back(connection(width, std::to_string(fields.back().width.count)));
  }

  std::string connected = "3'b";
  std::vector<std::string> valid;
  std::vector<std::string> ready;
  std::string spare;
  for (const auto& [name, net] :
       {std::pair{"out", netlist.out}, {"answer", netlist.answer}, {"sets", netlist.sets}}) {
    connected += net ? "1" : "0";
    valid.push_back(net ? fmt::format("{}_valid", name) : "1'b0");
    ready.push_back(fmt::format("{}_{}", name, net ? "ready" : "unused"));
    if (!net) spare += fmt::format("  wire {};\n", ready.back());
  }
  if (!netlist.sets) spare += "  wire unused_fixate;\n";
  parameters.push_back(connection("OUTPUTS", connected));
  ports.insert(ports.end(), {connection("outputs_valid", "{" + joined(valid) + "}"),
                             connection("outputs_ready", "{" + joined(ready) + "}"),
                             connection("sets_last", netlist.sets ? "sets_last" : "1'b1"),
                             connection("sets_fixate", netlist.sets ? "sets_fixate" : "unused_fixate")});
  return spare + instantiation("driver", parameters, "driver", std::move(ports));
}

/// The data of a channel that reaches a terminal is checked at the design's ports, and any other inside it.
std::string checker(const Netlist& netlist, std::size_t channel, std::size_t first_line, Bits pixel_bits) {
  const Net& net = netlist.nets[channel];
  const std::string handshake = "dut." + wire_name(netlist, net, "");
  std::string data = handshake;
  for (const TerminalNet& terminal : terminals_of(netlist)) {
    if (terminal.net == channel) data = terminal.name + "_";
  }
  return instantiation(
      "checker",
      {connection("NAME", '"' + net.name + '"'), connection("PIXELS", std::to_string(net.shape.pixels())),
       connection("PIXEL_BITS", std::to_string(pixel_bits.count)),
       connection("FIRST", std::to_string(first_line))},
      fmt::format("checker_{}", channel),
      {connection("idle", "idle"), connection("valid", handshake + "valid"),
       connection("ready", handshake + "ready"),
       connection("last", net.type == ChannelType::answer ? data + "last" : "1'b1"),
       connection("mode", data + "mode"), connection("content", data + "content"),
       connection("frame", data + "frame"), connection("differs", fmt::format("differences[{}]", channel))});
}

}  // namespace

std::string bench_level(const Netlist& netlist, const Recording& recording, Bits pixel_bits, Cycles cycles) {
  std::string parts = design_under_test(netlist, pixel_bits) + "\n" + driver(netlist, pixel_bits);
  std::size_t transfers = 0;
  Bits widest;
  for (std::size_t channel = 0; channel < netlist.nets.size(); ++channel) {
    // Each channel's lines end with one more.
    parts += "\n" + checker(netlist, channel, transfers + channel, pixel_bits);
    transfers += recording.transfers_on(channel);
    widest = std::max(widest, netlist.nets[channel].shape.pixels() * pixel_bits);
  }
  return fmt::format(fmt::runtime(shipped_asset("tapline_bench.v.in")), fmt::arg("steps", recording.steps()),
                     fmt::arg("transfers", transfers), fmt::arg("channels", netlist.nets.size()),
                     fmt::arg("cycles", cycles.count), fmt::arg("widest", widest.count),
                     fmt::arg("frames", recording.frames()), fmt::arg("parts", parts));
}

}  // namespace tapline::rtl
