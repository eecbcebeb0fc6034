#include "topologies/elaborate/system.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "modules/core/detection.hpp"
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
      seed_(options.seed),
      steps_per_second_(options.steps_per_second),
      clock_("clk", std::move(options.clock)),
      sleepers_(netlist.modules.size() + 1) {
  for (const Net& net : netlist.nets) {
    for (Observer* observer : clock_.observers()) {
      if (net.dictionary) observer->carries_codes(channels_.size(), codebooks_[*net.dictionary]);
    }
    channels_.push_back(make_channel(net, clock_, channels_.size()));
  }
  for (const Instance& instance : netlist.modules) {
    const Wiring wiring = module_wiring(modules_.size());
    const std::string label = systemc_name(instance.name);  // sc_module_name keeps only the pointer.
    const sc_core::sc_module_name module_name(label.c_str());
    modules_.push_back(instance.kind->make(wiring));
  }
  connect();
}

Wiring System::terminals() {
  std::map<std::string, std::vector<std::size_t>> ports;
  for (const TerminalNet& terminal : terminals_of(netlist_)) ports[terminal.name] = {terminal.net};
  Wiring wiring = wiring_for(modules_.size(), ports);
  wiring.host = &host_;
  return wiring;
}

Module* System::module(std::size_t number) const { return dynamic_cast<Module*>(modules_.at(number).get()); }

Behaviour* System::behaviour(std::size_t number) const {
  Module* own = module(number);
  return own ? own->behaviour() : dynamic_cast<Behaviour*>(modules_[number].get());
}

std::vector<Capacity> System::upstream_capacities() const {
  std::vector<std::optional<Capacity>> own(modules_.size());
  std::vector<Capacity> upstream(modules_.size());
  for (std::size_t number = 0; number < modules_.size(); ++number) {
    Capacity& most = upstream[number];
    for (const std::size_t driver : drivers_of(netlist_, netlist_.modules[number])) {
      if (!own[driver])
        own[driver] = behaviour(driver) ? behaviour(driver)->hardware({}).capacity : Capacity{};
      most = {std::max(most.frames, own[driver]->frames),
              std::max(most.associations, own[driver]->associations),
              std::max(most.places, own[driver]->places), std::max(most.labels, own[driver]->labels)};
    }
  }
  return upstream;
}

void System::load(const std::map<std::string, State>& states, const std::string& file) {
  for (std::size_t number = 0; number < modules_.size(); ++number) {
    const auto saved = states.find(netlist_.modules[number].name);
    if (saved == states.end() || module(number) == nullptr) continue;
    try {
      module(number)->load(saved->second);
    } catch (const InputError& error) {
      throw InputError(Location::in(file), fmt::format("module {}: {}", saved->first, error.what()));
    }
  }
  if (!states.empty()) fit();
}

void System::fit() {
  for (const std::size_t number : netlist_.order) {
    if (Behaviour* own = behaviour(number)) own->fit();
  }
}

std::vector<LabelScore> System::scores() {
  const auto driver = answering_module(netlist_);
  return driver && behaviour(*driver) ? behaviour(*driver)->scores() : std::vector<LabelScore>{};
}

const Detecting* System::detector() const {
  const auto answering = answering_module(netlist_);
  return answering ? dynamic_cast<const Detecting*>(behaviour(*answering)) : nullptr;
}

Forecasts System::forecasts() const {
  const auto driver = answering_module(netlist_);
  return driver && behaviour(*driver) ? behaviour(*driver)->forecasts() : Forecasts::never;
}

std::string System::why_declined() const {
  for (std::size_t number = 0; number < modules_.size(); ++number) {
    std::string cause = behaviour(number) ? behaviour(number)->why_declined() : "";
    if (!cause.empty()) return cause;
  }
  return "";
}

void System::connect() {
  for (const std::size_t number : netlist_.order) {
    const Instance& instance = netlist_.modules[number];
    if (behaviour(number) == nullptr) continue;
    Drivers drivers;
    for (const PortSpec& port : instance.kind->ports) {
      if (port.direction != Direction::input) continue;
      for (const std::size_t net : instance.ports.at(port.name)) {
        const auto driver = netlist_.nets[net].driver.module;
        drivers[port.name].push_back(driver ? behaviour(*driver) : nullptr);
      }
    }
    try {
      behaviour(number)->connect(drivers);
    } catch (const InputError& error) {
      throw InputError(instance.where, fmt::format("{}: {}", instance.name, error.what()));
    }
  }
}

void System::forget() {
  for (auto& [dictionary, codes] : codebooks_) codes = {};
  for (std::size_t number = 0; number < modules_.size(); ++number) {
    if (Module* own = module(number)) own->forget(module_wiring(number).setup);
  }
  connect();
}

void System::list_frames(HeldFrames& held) const {
  for (const auto& channel : channels_) channel->list_frames(held);
  for (const Observer* observer : clock_.observers()) observer->list_frames(held);
  for (std::size_t number = 0; number < modules_.size(); ++number) list_frames_of(number, held);
}

void System::list_frames_of(std::size_t number, HeldFrames& held) const {
  const auto* holder = dynamic_cast<const FrameHolder*>(modules_[number].get());
  holder ? holder->list_frames(held) : held.add_everything();
}

Wiring System::module_wiring(std::size_t number) {
  const Instance& instance = netlist_.modules[number];
  Wiring wiring = wiring_for(number, instance.ports);
  wiring.setup.parameters = instance.parameters;
  wiring.setup.seed = Random{seed_, text_key(instance.name)}.next();
  return wiring;
}

Wiring System::wiring_for(std::size_t number, const std::map<std::string, std::vector<std::size_t>>& ports) {
  Wiring wiring{Setup{.pixel_bits = pixel_bits_, .steps_per_second = steps_per_second_},
                clock_,
                number,
                sleepers_[number],
                {}};
  for (const auto& [port, nets] : ports) {
    PortSetup& setup = wiring.setup.ports[port];
    for (const std::size_t index : nets) {
      const Net& net = netlist_.nets[index];
      if (net.has_frames()) setup.frames = &stores_.of_size(net.shape.bytes());
      const auto is_module = [](const Endpoint& sink) { return sink.module.has_value(); };
      if (clock_.observers().empty() && std::ranges::none_of(net.sinks, is_module))
        setup.ignored = &host_.ignores_outputs;
      setup.shape = net.shape;
      if (net.dictionary) setup.codes = &codebooks_[*net.dictionary];
      setup.delays.push_back(net.delay);
      wiring.channels[port].push_back(channels_[index].get());
    }
  }
  return wiring;
}

}  // namespace tapline
