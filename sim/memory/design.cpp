#include "sim/memory/design.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace tapline {
namespace {

bool may_differ(const ParameterSpec& spec, const Kind& kind, const State& state) {
  if (spec.free_on_load) return true;
  // A comparator's parameters affect its answers, and not what is stored. The exception is a learning rule
  // that it shares with its networks.
  const bool takes_answers = std::ranges::any_of(kind.ports, [](const PortSpec& port) {
    return port.direction == Direction::input && port.type == ChannelType::answer && !port.size.empty();
  });
  return takes_answers && (state.arrays.empty() || spec.follows_upstream.empty());
}

ModuleDesign describe_module(const Instance& module, const Netlist& netlist) {
  ModuleDesign design{module.name, module.kind->name, {}, {}};
  for (const PortSpec& port : module.kind->ports) {
    if (port.direction != Direction::input) continue;
    for (const std::size_t net : module.ports.at(port.name)) {
      const auto driver = netlist.nets[net].driver.module;
      if (driver && netlist.modules[*driver].kind->free_on_load) continue;
      std::string& drivers = design.inputs[port.name];
      drivers += (drivers.empty() ? "" : ", ") + netlist.nets[net].name;
    }
  }
  for (const auto& [name, value] : module.parameters.values) design.parameters[name] = to_text(value);
  return design;
}

std::string value_or(const std::map<std::string, std::string>& texts, const std::string& key,
                     const std::string& fallback) {
  const auto found = texts.find(key);
  return found == texts.end() ? fallback : found->second;
}

std::string module_mismatch(const ModuleDesign& saved, const State& state, const ModuleDesign& own,
                            const Kind& kind) {
  const auto differs = [&](std::string_view what, std::string_view there, std::string_view here) {
    return fmt::format("{}{} is {} there and {} here", own.name, what, there, here);
  };
  if (saved.kind != own.kind) return differs("", "a " + saved.kind, "a " + own.kind);
  for (const auto& [port, drivers] : own.inputs) {
    const std::string there = value_or(saved.inputs, port, "nothing");
    if (there != drivers) return differs("." + port, "driven by " + there, "by " + drivers);
  }

  for (const ParameterSpec& spec : kind.parameters) {
    if (may_differ(spec, kind, state)) continue;
    // A parameter that is newer than the memory had its default.
    const std::string there = value_or(saved.parameters, spec.name, to_text(spec.fallback));
    if (there != own.parameters.at(spec.name))
      return differs("." + spec.name, there, own.parameters.at(spec.name));
  }
  return "";
}

}  // namespace

std::vector<ModuleDesign> describe_modules(const Netlist& netlist) {
  std::vector<ModuleDesign> designs;
  designs.reserve(netlist.modules.size());
  for (const Instance& module : netlist.modules) designs.push_back(describe_module(module, netlist));
  return designs;
}

void keep_saved_switches(const Memory& memory, Netlist& netlist) {
  std::map<std::string_view, const ModuleDesign*> saved;
  for (const ModuleDesign& design : memory.modules) saved.emplace(design.name, &design);
  for (Instance& module : netlist.modules) {
    for (const ParameterSpec& spec : module.kind->parameters) {
      if (spec.kept_on_load && module.defaulted.contains(spec.name) && saved.contains(module.name) &&
          value_or(saved[module.name]->parameters, spec.name, "") == to_text(true))
        module.parameters.values[spec.name] = true;
    }
  }
}

std::string design_mismatch(const Memory& memory, const Netlist& netlist) {
  for (const auto& [saved, own] : {std::pair{memory.cs.shape, netlist.nets[netlist.cs].shape},
                                   std::pair{memory.us.shape, netlist.nets[netlist.us].shape}}) {
    if (saved != own)
      return fmt::format("frames are {}x{} there and {}x{} here", saved.width, saved.height, own.width,
                         own.height);
  }
  std::map<std::string_view, std::size_t> saved;
  for (std::size_t i = 0; i < memory.modules.size(); ++i) saved.emplace(memory.modules[i].name, i);
  std::size_t own = 0;
  for (const Instance& module : netlist.modules) {
    if (module.kind->free_on_load) {
      saved.erase(module.name);
      continue;
    }
    if (!saved.contains(module.name)) return "it has no module " + module.name;
    ++own;
  }
  const auto matters = [&](const auto& entry) {
    return std::ranges::none_of(netlist.modules, [&](const Instance& module) {
      return module.kind->free_on_load && module.kind->name == memory.modules[entry.second].kind;
    });
  };
  if (saved.size() != own && static_cast<std::size_t>(std::ranges::count_if(saved, matters)) != own)
    return fmt::format("it has {} modules, and this one {}", memory.modules.size(), netlist.modules.size());
  for (const Instance& module : netlist.modules) {
    if (module.kind->free_on_load) continue;
    const std::size_t i = saved.at(module.name);
    std::string cause =
        module_mismatch(memory.modules[i], memory.states[i], describe_module(module, netlist), *module.kind);
    if (!cause.empty()) return cause;
  }
  return "";
}

}  // namespace tapline
