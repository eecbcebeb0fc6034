#include "sim/trace/probes.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "topologies/config/text.hpp"

namespace tapline {
namespace {

class ProbeList {
 public:
  ProbeList(const Netlist& netlist, Bits pixel_bits) : netlist_(netlist), pixel_bits_(pixel_bits) {}

  std::vector<Probe> all() {
    probes_ = {
        {"clk", Field::clk, 0, 1, true}, {"entry", Field::entry, 0, 32, true}, {"step", Field::step, 0, 64}};
    add_channel("cs", netlist_.cs, {Field::name});
    add_channel("us", netlist_.us, {Field::mode, Field::name});
    if (netlist_.out) add_channel("out", *netlist_.out, {Field::name});
    if (netlist_.answer) add_channel("answer", *netlist_.answer, {});
    if (netlist_.sets) add_channel("sets", *netlist_.sets, {});
    for (std::size_t number = 0; number < netlist_.modules.size(); ++number) add_module(number);
    return std::move(probes_);
  }

 private:
  void add_module(std::size_t number) {
    const Instance& module = netlist_.modules[number];
    const bool decides = is_network(*module.kind) || is_comparator(*module.kind);
    probes_.push_back({module.name + ".state", Field::state, number, 4, decides});
    probes_.push_back({module.name + ".winner", Field::winner, number, 32, decides});
    for (const PortSpec& port : module.kind->ports) {
      const std::vector<std::size_t>& nets = module.ports.at(port.name);
      std::vector<Field> shown;
      if (decides && port.direction == Direction::output) shown = {Field::valid, Field::ready, Field::name};
      if (decides && port.direction == Direction::input && port.type == ChannelType::token &&
          nets != std::vector{netlist_.us})
        shown = {Field::name};
      for (std::size_t at = 0; at < nets.size(); ++at) {
        const std::string suffix = port.array ? fmt::format("_{}", at + 1) : "";
        add_channel(fmt::format("{}.{}{}", module.name, port.name, suffix), nets[at], shown);
      }
    }
  }

  void add_channel(const std::string& scope, std::size_t number, const std::vector<Field>& shown) {
    const Net& net = netlist_.nets[number];
    const auto add = [&](std::string_view name, Field field, std::uint64_t bits) {
      probes_.push_back(
          {fmt::format("{}.{}", scope, name), field, number, bits, std::ranges::count(shown, field) > 0});
    };
    add("valid", Field::valid, 1);
    add("ready", Field::ready, 1);
    add("mode", Field::mode, 3);
    add("content", Field::content, 3);
    add("frame", Field::frame, (net.shape.pixels() * pixel_bits_).count);
    add("name", Field::name, 32);
    if (net.type == ChannelType::answer) {
      add("last", Field::last, 1);
      add("fixate", Field::fixate, 1);
      add("match", Field::match, 64);
    } else if (net.driver.module && is_comparator(*netlist_.modules[*net.driver.module].kind)) {
      add("votes", Field::votes, 32);
      add("voters", Field::voters, 32);
    }
  }

  const Netlist& netlist_;
  Bits pixel_bits_;
  std::vector<Probe> probes_;
};

/// Every name that a glob may match: the path, and the same under its array's name.
std::vector<std::string> spellings_of(const std::string& path,
                                      const std::map<std::string, std::string>& groups) {
  std::vector<std::string> spellings{path};
  const auto group = groups.find(path.substr(0, path.find('.')));
  if (group != groups.end()) spellings.push_back(group->second + path.substr(group->first.size()));
  return spellings;
}

[[noreturn]] void refuse_glob(const std::string& glob, const std::vector<Probe>& probes) {
  constexpr std::size_t most_scopes = 24;
  std::vector<std::string> scopes;
  for (const Probe& probe : probes) {
    const std::string scope = probe.path.substr(0, probe.path.find('.'));
    if (scopes.empty() || scopes.back() != scope) scopes.push_back(scope);
  }
  const std::string& last_scope = scopes.back();
  std::vector<std::string> examples{last_scope + ".state", last_scope + ".winner", probes.back().path,
                                    "*.name"};
  throw InputError(
      fmt::format("--trace {} matches no signal. The top level has {}; within it are names such as {}",
                  in_quotes(glob), joined(at_most(most_scopes, scopes)), joined(examples)));
}

}  // namespace

std::vector<Probe> choose_probes(const Netlist& netlist, Bits pixel_bits,
                                 const std::vector<std::string>& globs) {
  std::vector<Probe> probes = ProbeList(netlist, pixel_bits).all();
  if (globs.empty()) return probes;
  for (Probe& probe : probes) probe.shown = false;
  std::map<std::string, std::string> groups;
  for (const Instance& module : netlist.modules) groups[module.name] = module.group;
  for (const std::string& glob : globs) {
    const std::string top = fmt::format("{}.", top_scope);
    const std::string as_signal = glob.substr(glob.starts_with(top) ? top.size() : 0);
    const std::string as_scope = as_signal + ".*";
    const auto matches = [&](const std::string& name) {
      return ::fnmatch(as_signal.c_str(), name.c_str(), 0) == 0 ||
             ::fnmatch(as_scope.c_str(), name.c_str(), 0) == 0;
    };
    bool matched = false;
    for (Probe& probe : probes) {
      if (std::ranges::any_of(spellings_of(probe.path, groups), matches)) matched = probe.shown = true;
    }
    if (!matched) refuse_glob(glob, probes);
  }
  std::erase_if(probes, [](const Probe& probe) { return !probe.shown; });
  return probes;
}

}  // namespace tapline
