#include "sim/rtl/bench_level.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "modules/core/resource.hpp"
#include "modules/core/text.hpp"

namespace tapline::rtl {
namespace {

/// The bench holds whole frames, so a terminal that moves words gets a register.
std::string word_adapter(const Design& design, const TerminalNet& terminal) {
  const Net& net = design.netlist.nets[terminal.net];
  const std::optional<Bits> word = design.word_bits(net);
  if (!word) return "";
  const std::uint64_t padded = ceil_div(design.frame_bits(net).count, word->count) * word->count;
  constexpr std::string_view input = R"(  wire [{1}-1:0] {0}_frame;
  wire [{3}-1:0] {0}_words = {{{{{3} - {1}{{1'b0}}}}, {0}_frame}};
  reg [{2}-1:0] {0}_latest;
  always @(posedge clk) {0}_latest <= {0}_words[{0}_index*{2}+:{2}];
  assign {0}_word = {0}_latest;
)";
  constexpr std::string_view output = R"(  reg [{3}-1:0] {0}_words;
  wire [{3}+{2}-1:0] {0}_longer = {{{0}_word, {0}_words}};
  wire [{1}-1:0] {0}_frame = {0}_words[{1}-1:0];
  always @(posedge clk) if ({0}_word_valid) {0}_words <= {0}_longer[{2}+:{3}];
  assign {0}_word_ready = 1;
)";
  return fmt::format(fmt::runtime(terminal.is_input ? input : output), terminal.name,
                     design.frame_bits(net).count, word->count, padded);
}

std::string design_under_test(const Design& design) {
  std::string wires = "  wire unused_full, unused_overflow;\n";
  std::vector<std::string> ports{connection("full", "unused_full"),
                                 connection("overflow", "unused_overflow")};
  for (const TerminalNet& terminal : terminals_of(design.netlist)) {
    for (const Field& field : design.fields_of(design.netlist.nets[terminal.net])) {
      const std::string name = terminal.name + "_" + field.name;
      wires += fmt::format("  {}{};\n", field.type(), name);
      ports.push_back(connection(name, name));
    }
    wires += word_adapter(design, terminal);
  }
  return wires + "\n" + instantiation("tapline_top", {}, "dut", std::move(ports));
}

std::string driver(const Design& design) {
  const Netlist& netlist = design.netlist;
  std::vector<std::string> parameters{connection("STEPS", "STEPS")};
  std::vector<std::string> ports{connection("step", "step"), connection("script_ends", "script_ends")};
  for (const auto& [name, width, net] :
       {std::tuple{std::string{"cs_"}, "CS_BITS", netlist.cs}, {"us_", "US_BITS", netlist.us}}) {
    for (const char* field : {"valid", "ready", "mode", "content", "frame"})
      ports.push_back(connection(name + field, name + field));
    parameters.push_back(connection(width, design.frame_bits(netlist.nets[net]).count));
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
  return spare + instantiation("tapline_driver", parameters, "driver", std::move(ports));
}

/// The data of a channel that reaches a terminal is checked at the design's ports, and any other inside it.
std::string checker(const Design& design, const Hierarchy& hierarchy, std::size_t channel,
                    std::size_t first_line) {
  const Netlist& netlist = design.netlist;
  const Net& net = netlist.nets[channel];
  const std::string handshake = "dut." + hierarchy.wires[channel];
  std::string data = handshake;
  for (const TerminalNet& terminal : terminals_of(netlist)) {
    if (terminal.net == channel) data = terminal.name + "_";
  }
  // A code counts as one pixel.
  const std::uint64_t pixels = net.dictionary ? 1 : net.shape.pixels();
  return instantiation(
      "tapline_checker",
      {connection("NAME", '"' + net.name + '"'), connection("PIXELS", pixels),
       connection("PIXEL_BITS", design.frame_bits(net).count / pixels), connection("FIRST", first_line)},
      fmt::format("checker_{}", channel),
      {connection("idle", "idle"), connection("valid", handshake + "valid"),
       connection("ready", handshake + "ready"),
       connection("last", net.type == ChannelType::answer ? data + "last" : "1'b1"),
       connection("mode", data + "mode"), connection("content", data + "content"),
       connection("frame", data + "frame"), connection("differs", fmt::format("differences[{}]", channel))});
}

}  // namespace

std::string bench_level(const Design& design, const Hierarchy& hierarchy, const Recording& recording) {
  const Netlist& netlist = design.netlist;
  std::string parts = design_under_test(design) + "\n" + driver(design);
  std::size_t transfers = 0;
  Bits widest;
  for (std::size_t channel = 0; channel < netlist.nets.size(); ++channel) {
    // Each channel's lines end with one more.
    parts += "\n" + checker(design, hierarchy, channel, transfers + channel);
    transfers += recording.transfers_on(channel);
    widest = std::max(widest, design.frame_bits(netlist.nets[channel]));
  }
  return fmt::format(fmt::runtime(shipped_asset("tapline_bench.v.in")), fmt::arg("steps", recording.steps()),
                     fmt::arg("transfers", transfers), fmt::arg("channels", netlist.nets.size()),
                     fmt::arg("cycles", design.run.cycles.count), fmt::arg("widest", widest.count),
                     fmt::arg("frames", recording.frames()), fmt::arg("parts", parts));
}

}  // namespace tapline::rtl
