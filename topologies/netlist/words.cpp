#include "topologies/netlist/words.hpp"

#include <algorithm>

#include "modules/parts/frame_port.hpp"

namespace tapline {
namespace {

std::optional<std::uint64_t> module_word_pixels(const Instance& module, const Net& net) {
  const std::optional<Verilog>& verilog = module.kind->verilog;
  if (!verilog || !verilog->word_pixels || net.dictionary || !net.has_frames()) return std::nullopt;
  return std::min<std::uint64_t>(verilog->word_pixels(module.parameters), net.shape.pixels());
}

/// Whether no step can end before the module has given its outputs.
bool ends_steps(const Netlist& netlist, const Instance& module) {
  std::vector<std::size_t> nets = nets_of(module, Direction::output);
  for (std::size_t at = 0; at < nets.size(); ++at) {
    for (const Endpoint& sink : netlist.nets[nets[at]].sinks) {
      if (!sink.module) return true;
      if (netlist.modules[*sink.module].kind->delay) continue;
      for (const std::size_t next : nets_of(netlist.modules[*sink.module], Direction::output)) {
        if (std::ranges::count(nets, next) == 0) nets.push_back(next);
      }
    }
  }
  return false;
}

/// The outside can hold the words of its inputs for one reader each, and only until the step ends. A delay
/// reads later than that. The stream interface delivers the CS and the US in the same way.
bool inputs_are_words(const Netlist& netlist) {
  const auto reader_of = [&](std::size_t number) -> const Instance* {
    const Net& net = netlist.nets[number];
    if (net.sinks.size() != 1 || !net.sinks.front().module) return nullptr;
    const Instance& module = netlist.modules[*net.sinks.front().module];
    return module_word_pixels(module, net) && !module.kind->delay ? &module : nullptr;
  };
  const Instance* const cs = reader_of(netlist.cs);
  const Instance* const us = reader_of(netlist.us);
  if (cs == nullptr || us == nullptr) return false;
  // A hop of sound would need thousands of registers.
  const bool is_wide = netlist.nets[netlist.cs].shape.sample_bits > 8;
  return cs == us || (is_wide && ends_steps(netlist, *cs) && ends_steps(netlist, *us));
}

Hardware parts_of_buffer(const Net& net, std::optional<std::uint64_t> from, std::optional<std::uint64_t> to,
                         Bits sample) {
  const FramePort port{net.shape.pixels(), to.value_or(from.value_or(1)), sample};
  const std::uint64_t words = port.pass().count;
  if (from == to && words > 1)
    return {.rams = {port.ram("buffer", 2, 0, 0)}, .registers = {{"word", counter_bits(words) + Bits{1}}}};
  return {.registers = {{"frame", ((from ? 1U : 0U) + (to ? 1U : 0U)) * port.frame_bits()}},
          .lanes = {{"frame", Operation::select, to ? words - 1 : 0, port.word_bits()}}};
}

}  // namespace

std::optional<std::uint64_t> word_pixels_at(const Netlist& netlist, const Net& net, const Endpoint& end) {
  if (end.module) return module_word_pixels(netlist.modules[*end.module], net);
  if (net.driver.module) return word_pixels_at(netlist, net, net.driver);
  return inputs_are_words(netlist) ? word_pixels_at(netlist, net, net.sinks.front()) : std::nullopt;
}

bool needs_buffer(const Netlist& netlist, const Net& net, const Endpoint& sink) {
  if (!sink.module || (!net.driver.module && inputs_are_words(netlist))) return false;
  return word_pixels_at(netlist, net, net.driver) || word_pixels_at(netlist, net, sink);
}

bool reads_frames(const Netlist& netlist, const Net& net, const Endpoint& sink) {
  if (&net != &netlist.nets[netlist.us] || !sink.module) return true;
  const std::optional<Verilog>& verilog = netlist.modules[*sink.module].kind->verilog;
  return !verilog || verilog->learns;
}

Hardware buffer_parts(const Netlist& netlist, std::size_t module, Bits pixel_bits) {
  Hardware parts;
  const Instance& instance = netlist.modules[module];
  for (const PortSpec& port : instance.kind->ports) {
    if (port.direction != Direction::input) continue;
    for (const std::size_t number : instance.ports.at(port.name)) {
      const Net& net = netlist.nets[number];
      const Endpoint sink{module, port.name};
      if (!needs_buffer(netlist, net, sink) || !reads_frames(netlist, net, sink)) continue;
      parts += parts_of_buffer(net, word_pixels_at(netlist, net, net.driver),
                               word_pixels_at(netlist, net, sink), net.sample_bits(pixel_bits));
    }
  }
  return parts;
}

}  // namespace tapline
