#include "sim/rtl/design.hpp"

#include <fmt/format.h>

#include "modules/core/channel_signals.hpp"
#include "topologies/netlist/words.hpp"

namespace tapline::rtl {
namespace {

[[noreturn]] void refuse(const Instance& module, std::string_view what) {
  throw InputError(module.where, fmt::format("module '{}' has no Verilog for {}", module.name, what));
}

void check_wiring(const Netlist& netlist, const Net& net) {
  if (net.type != ChannelType::answer) return;
  const Instance& driver = netlist.modules[*net.driver.module];
  if (net.sinks.empty() || !net.sinks.front().module) return;
  const Kind& sink = *netlist.modules[*net.sinks.front().module].kind;
  if (!sink.verilog->extra_wires.empty() && !has_extra_wires(netlist, net))
    refuse(driver, fmt::format("the {} of its answers", name_of(sink.needs)));
}

/// The wires of a channel whose frames pass whole, or else as words that the driver sends or the sink reads.
std::vector<ChannelWire> wires_of(const Design& design, const Net& net, std::optional<Bits> word,
                                  bool sink_reads) {
  std::vector<ChannelWire> wires;
  for (const SignalSpec& field : channel_signals) {
    if (field.is_of_frame() && (word || !net.has_frames())) continue;
    if (field.is_wire && field.is_on(net.type, false))
      wires.push_back({std::string{field.name}, field.width(design.frame_bits(net)), field.from_driver});
  }
  if (word && !sink_reads) wires.insert(wires.end(), {{"word_valid"}, {"word_ready", Bits{1}, false}});
  if (word && sink_reads) wires.push_back({"index", Bits{32}, false});
  if (word) wires.push_back({"word", *word});
  if (net.scored) wires.insert(wires.end(), {{"label", Bits{16}}, {"score", Bits{32}}});
  if (has_extra_wires(design.netlist, net)) {
    std::ranges::copy(design.netlist.modules[*net.driver.module].kind->verilog->extra_wires,
                      std::back_inserter(wires));
  }
  return wires;
}

}  // namespace

void check_exportable(const Netlist& netlist) {
  // A kind without Verilog comes first, since no change of a setting would help.
  for (const Instance& module : netlist.modules) {
    if (!module.kind->verilog)
      refuse(module, "its kind, " + module.kind->name + "; `tapline kinds` shows which have it");
  }
  for (const Instance& module : netlist.modules) {
    const auto on_frames = [&](const PortSpec& port) {
      return !netlist.nets[module.ports.at(port.name).front()].dictionary;
    };
    if (is_on_codes(netlist, module) && std::ranges::any_of(module.kind->ports, on_frames) &&
        std::ranges::none_of(module.kind->ports, &PortSpec::code))
      refuse(module, "codes at some ports and frames at others");
    const auto& lacks = module.kind->verilog->lacks;
    const std::string setting = lacks ? lacks(module.parameters, is_on_codes(netlist, module)) : "";
    if (!setting.empty()) refuse(module, setting);
  }
  for (const Net& net : netlist.nets) check_wiring(netlist, net);
}

void check_exportable(const Netlist& netlist, const Result& run) {
  for (std::size_t number = 0; number < netlist.modules.size(); ++number) {
    const std::string& lacks = run.modules[number].hardware.lacks;
    if (!lacks.empty()) refuse(netlist.modules[number], lacks);
  }
}

std::string wire_type(const ChannelWire& wire) {
  return wire.width == Bits{1} ? "wire " : fmt::format("wire [{}:0] ", wire.width.count - 1);
}

Bits Design::frame_bits(const Net& net) const {
  if (net.dictionary) return link_bits(run.modules[*net.dictionary].hardware.capacity.frames);
  return net.shape.pixels() * net.sample_bits(pixel_bits);
}

std::optional<Bits> Design::word_bits(const Net& net) const { return word_bits(net, net.driver); }

std::optional<Bits> Design::word_bits(const Net& net, const Endpoint& sink) const {
  const std::optional<std::uint64_t> pixels = word_pixels_at(netlist, net, sink);
  return pixels ? std::optional{*pixels * net.sample_bits(pixel_bits)} : std::nullopt;
}

std::vector<ChannelWire> Design::signals_of(const Net& net) const {
  return wires_of(*this, net, word_bits(net), !net.driver.module);
}

std::vector<ChannelWire> Design::signals_of(const Net& net, const Endpoint& sink) const {
  return wires_of(*this, net, word_bits(net, sink), true);
}

bool is_of_score(const ChannelWire& wire) { return wire.name == "label" || wire.name == "score"; }

bool has_extra_wires(const Netlist& netlist, const Net& net) {
  if (net.type != ChannelType::answer || net.sinks.empty() || !net.sinks.front().module) return false;
  const auto& given = netlist.modules[*net.driver.module].kind->verilog->extra_wires;
  return !given.empty() && given == netlist.modules[*net.sinks.front().module].kind->verilog->extra_wires;
}

}  // namespace tapline::rtl
