#include "sim/rtl/design.hpp"

#include <fmt/format.h>

#include "modules/core/channel_signals.hpp"

namespace tapline::rtl {
namespace {

[[noreturn]] void refuse(const Instance& module, std::string_view what) {
  throw InputError(module.where, fmt::format("module '{}' has no Verilog for {}", module.name, what));
}

/// The module at one end of a net that moves its frames as words, or null.
const Instance* word_end(const Netlist& netlist, const Net& net) {
  std::vector<Endpoint> ends = net.sinks;
  ends.push_back(net.driver);
  for (const Endpoint& end : ends) {
    const Instance* module = end.module ? &netlist.modules[*end.module] : nullptr;
    if (module && module->kind->verilog && module->kind->verilog->word_pixels && !net.dictionary)
      return module;
  }
  return nullptr;
}

void check_wiring(const Netlist& netlist, const Net& net) {
  const Instance* sink =
      net.sinks.size() == 1 && net.sinks[0].module ? &netlist.modules[*net.sinks[0].module] : nullptr;
  if (sink && net.type == ChannelType::answer && sink->kind->verilog->place_wires &&
      !has_place_wires(netlist, net))
    refuse(netlist.modules[*net.driver.module], "the places of its answers");
  const Instance* module = word_end(netlist, net);
  // The stream interface delivers the CS and the US in the same way: both as words, or both whole.
  const bool is_input = !net.driver.module;
  const bool alone = is_input ? sink && word_end(netlist, netlist.nets[netlist.cs]) &&
                                    word_end(netlist, netlist.nets[netlist.us])
                              : net.sinks.size() <= 1 && sink == nullptr;
  if (module && !alone) {
    refuse(*module, fmt::format("the channel '{}'; it moves frames as words, so each of those ports must be "
                                "wired to a terminal and nothing else",
                                net.name));
  }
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

std::string Signal::type() const {
  return width == Bits{1} ? "wire " : fmt::format("wire [{}:0] ", width.count - 1);
}

Bits Design::frame_bits(const Net& net) const {
  if (net.dictionary) return link_bits(run.modules[*net.dictionary].hardware.capacity.frames);
  return net.shape.pixels() * pixel_bits;
}

std::optional<Bits> Design::word_bits(const Net& net) const {
  const Instance* module = word_end(netlist, net);
  if (module == nullptr) return std::nullopt;
  return std::min<std::uint64_t>(module->kind->verilog->word_pixels(module->parameters), net.shape.pixels()) *
         pixel_bits;
}

std::vector<Signal> Design::signals_of(const Net& net) const {
  std::vector<Signal> signals;
  const std::optional<Bits> word = word_bits(net);
  for (const SignalSpec& field : channel_signals) {
    if (word && field.id == ChannelSignal::frame) continue;
    if (field.is_wire && field.is_on(net.type, false))
      signals.push_back({std::string{field.name}, field.width(frame_bits(net)), field.from_driver});
  }
  if (word && net.driver.module)
    signals.insert(signals.end(), {{"word_valid"}, {"word_ready", Bits{1}, false}});
  if (word && !net.driver.module) signals.push_back({"index", Bits{32}, false});
  if (word) signals.push_back({"word", *word});
  if (has_place_wires(netlist, net)) std::ranges::copy(place_signals(), std::back_inserter(signals));
  return signals;
}

std::vector<Signal> place_signals() { return {{"place_valid"}, {"place", Bits{32}}}; }

bool has_place_wires(const Netlist& netlist, const Net& net) {
  const auto has = [&](const Endpoint& end) {
    return end.module && netlist.modules[*end.module].kind->verilog->place_wires;
  };
  return net.type == ChannelType::answer && has(net.driver) && !net.sinks.empty() && has(net.sinks.front());
}

}  // namespace tapline::rtl
