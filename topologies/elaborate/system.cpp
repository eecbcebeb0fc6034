#include "topologies/elaborate/system.hpp"

#include <algorithm>

#include "modules/core/random.hpp"

namespace tapline {
namespace {

/// SystemC keeps the dot for its own hierarchy. A user's name has no hyphen or colon, so none can collide.
std::string systemc_name(std::string name) {
  std::ranges::replace(name, '.', '-');
  return name;
}

std::unique_ptr<ChannelBase> make_channel(const Net& net, Clock& clock, std::size_t number) {
  const std::string name = systemc_name("net:" + net.name);
  if (net.type == ChannelType::token) return std::make_unique<Channel<Token>>(name.c_str(), clock, number);
  return std::make_unique<Channel<Answer>>(name.c_str(), clock, number);
}

}  // namespace

System::System(const sc_core::sc_module_name& name, const Netlist& netlist, FrameStores& stores,
               SystemOptions options)
    : sc_core::sc_module(name),
      netlist_(netlist),
      stores_(stores),
      pixel_bits_(options.pixel_bits),
      clock_("clk", std::move(options.clock)),
      sleepers_(netlist.modules.size() + 1) {
  for (const Net& net : netlist.nets) {
    for (Observer* observer : clock_.observers()) {
      if (net.dictionary) observer->carries_codes(channels_.size(), codebooks_[*net.dictionary]);
    }
    channels_.push_back(make_channel(net, clock_, channels_.size()));
  }
  for (const Instance& instance : netlist.modules) {
    Wiring wiring = wiring_for(modules_.size(), instance.ports);
    wiring.setup.parameters = instance.parameters;
    wiring.setup.seed = Random{options.seed, text_key(instance.name)}.next();
    const std::string label = systemc_name(instance.name);  // sc_module_name keeps only the pointer.
    const sc_core::sc_module_name module_name(label.c_str());
    modules_.push_back(instance.kind->make(wiring));
  }
}

Wiring System::terminals() {
  std::map<std::string, std::vector<std::size_t>> ports;
  for (const TerminalNet& terminal : terminals_of(netlist_)) ports[terminal.name] = {terminal.net};
  return wiring_for(modules_.size(), ports);
}

Module* System::module(std::size_t number) const { return dynamic_cast<Module*>(modules_.at(number).get()); }

const Behaviour* System::behaviour(std::size_t number) const {
  Module* own = module(number);
  return own ? own->behaviour() : dynamic_cast<const Behaviour*>(modules_[number].get());
}

Capacity System::upstream_of(std::size_t number) const {
  Capacity most;
  for (const std::size_t driver : drivers_of(netlist_, netlist_.modules[number])) {
    const Capacity own = behaviour(driver) ? behaviour(driver)->hardware({}).capacity : Capacity{};
    most = {std::max(most.frames, own.frames), std::max(most.associations, own.associations),
            std::max(most.places, own.places)};
  }
  return most;
}

Wiring System::wiring_for(std::size_t number, const std::map<std::string, std::vector<std::size_t>>& ports) {
  Wiring wiring{Setup{.pixel_bits = pixel_bits_}, clock_, number, sleepers_[number], {}};
  for (const auto& [port, nets] : ports) {
    PortSetup& setup = wiring.setup.ports[port];
    for (const std::size_t index : nets) {
      const Net& net = netlist_.nets[index];
      setup.frames = &stores_.of_size(net.shape.pixels());
      setup.shape = net.shape;
      if (net.dictionary) setup.codes = &codebooks_[*net.dictionary];
      setup.delays.push_back(net.delay);
      wiring.channels[port].push_back(channels_[index].get());
    }
  }
  return wiring;
}

}  // namespace tapline
