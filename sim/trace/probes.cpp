#include "sim/trace/probes.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "sim/output/frame_names.hpp"
#include "topologies/config/node.hpp"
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
    const bool decides =
        has_answer_port(module, Direction::input) || has_answer_port(module, Direction::output);
    probes_.push_back({module.name + ".state", Field::state, number, 4, decides});
    probes_.push_back({module.name + ".winner", Field::winner, number, 32, decides});
    for (const PortSpec& port : module.kind->ports) {
      const auto wired = module.ports.find(port.name);
      if (wired == module.ports.end()) continue;
      std::vector<Field> shown;
      if (decides && port.direction == Direction::output) shown = {Field::valid, Field::ready, Field::name};
      if (decides && port.direction == Direction::input && port.type == ChannelType::token &&
          wired->second != std::vector{netlist_.us})
        shown = {Field::name};
      for (std::size_t at = 0; at < wired->second.size(); ++at) {
        const std::string suffix = port.array ? fmt::format("_{}", at + 1) : "";
        add_channel(fmt::format("{}.{}{}", module.name, port.name, suffix), wired->second[at], shown);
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
    } else if (net.driver.module && has_answer_port(netlist_.modules[*net.driver.module], Direction::input)) {
      add("votes", Field::votes, 32);
      add("voters", Field::voters, 32);
    }
  }

  const Netlist& netlist_;
  Bits pixel_bits_;
  std::vector<Probe> probes_;
};

/// The glob as patterns for whole paths.
std::vector<std::string> patterns_for(std::string glob, const Netlist& netlist) {
  const std::string top = fmt::format("{}.", top_scope);
  std::vector<std::string> stems{glob};
  if (glob.starts_with(top)) stems.push_back(glob.erase(0, top.size()));
  const std::size_t end_of_module = std::min(glob.find('.'), glob.size());
  for (const Instance& module : netlist.modules) {
    if (module.group == glob.substr(0, end_of_module))
      stems.push_back(module.name + glob.substr(end_of_module));
  }
  std::vector<std::string> patterns = stems;
  for (const std::string& stem : stems) patterns.push_back(stem + ".*");
  return patterns;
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
  if (scopes.size() > most_scopes) {
    scopes.resize(most_scopes);
    scopes.emplace_back("...");
  }
  throw InputError(
      fmt::format("--trace {} matches no signal. The top level has {}; within it are names such as {}",
                  in_quotes(glob), joined(scopes), joined(examples)));
}

}  // namespace

std::vector<Probe> choose_probes(const Netlist& netlist, Bits pixel_bits,
                                 const std::vector<std::string>& globs) {
  std::vector<Probe> probes = ProbeList(netlist, pixel_bits).all();
  if (globs.empty()) return probes;
  for (Probe& probe : probes) probe.shown = false;
  for (const std::string& glob : globs) {
    const std::vector<std::string> patterns = patterns_for(glob, netlist);
    bool matched = false;
    for (Probe& probe : probes) {
      const auto matches = [&](const std::string& pattern) {
        return ::fnmatch(pattern.c_str(), probe.path.c_str(), 0) == 0;
      };
      if (std::ranges::any_of(patterns, matches)) matched = probe.shown = true;
    }
    if (!matched) refuse_glob(glob, probes);
  }
  std::erase_if(probes, [](const Probe& probe) { return !probe.shown; });
  return probes;
}

}  // namespace tapline
