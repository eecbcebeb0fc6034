#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "modules/core/text.hpp"
#include "tests/support/refusal.hpp"
#include "topologies/config/yaml.hpp"
#include "topologies/netlist/topology.hpp"

namespace tapline::testing {

/// Kinds that exist only as descriptors: building a netlist must need nothing more.
inline Registry descriptor_only_kinds() {
  constexpr auto in = Direction::input;
  constexpr auto out = Direction::output;
  constexpr auto answer = ChannelType::answer;
  ParameterSpec us_vigilance = real_parameter("us_vigilance", 1, 0, 1, "");
  us_vigilance.follows = "vigilance";
  ParameterSpec agreement = real_parameter("agreement", 1, 0, 1, "");
  agreement.follows_upstream = "us_vigilance";
  const std::vector<PortSpec> network{{.name = "cs", .size = "cs"}, {"us"}, {"out", out, answer}};
  const std::vector<PortSpec> comparator{{.name = "in", .type = answer, .array = true}, {"out", out}};

  Registry registry;
  registry.add({"gate", "", {{"external", in}, {"feedback", in}, {"out", out}}});
  registry.add({.name = "coder",
                .ports = {{.name = "cs", .half = "encode"},
                          {.name = "us", .half = "encode"},
                          {.name = "cs_code", .direction = out, .half = "encode"},
                          {.name = "us_code", .direction = out, .half = "encode"},
                          {.name = "out_code", .half = "decode"},
                          {.name = "out", .direction = out, .half = "decode"}}});
  registry.add({"mix", "", {{.name = "in", .array = true}, {"out", out}}});
  registry.add({.name = "line",
                .ports = {{"in", in}, {"out", out}},
                .parameters = {whole_parameter("steps", 1, 1, 1000, "steps", "")},
                .delay = [](const Parameters& given) { return Steps{given.whole("steps")}; }});
  registry.add(
      {.name = "memory",
       .ports = network,
       .parameters = {whole_parameter("lanes", 8, 1, 64, "", ""), real_parameter("vigilance", 1, 0, 1, ""),
                      us_vigilance},
       .conflict = [](const Parameters& given) { return given.whole("lanes") == 13 ? "unlucky" : ""; }});
  registry.add(
      {.name = "tagging", .ports = network, .provides = [](const Parameters&) { return Extra::places; }});
  registry.add({"vote", "", comparator, {fraction_parameter("confidence", {1, 1}, ""), agreement}});
  registry.add({.name = "place_vote", .ports = comparator, .needs = Extra::places});
  return registry;
}

constexpr std::string_view ring = R"(parameters:
  networks: 3
  delays: 1..$networks
modules:
  gate: {kind: gate}
  line: {kind: line, for_each: $delays, steps: $each}
  net: {kind: memory, for_each: $delays}
  vote: {kind: vote, confidence: 2/3}
connections:
  - cs -> gate.external
  - gate.out -> line.in
  - line.out -> net.cs
  - us -> net.us
  - net.out -> vote.in
  - vote.out -> gate.feedback
  - gate.out -> out
)";

class NetlistTest : public ::testing::Test {
 protected:
  Netlist build(std::string_view text, const Node& settings, Shape cs = {4, 4}) const {
    return build_netlist({"t", parse_yaml(text, "t.yaml")}, settings, registry_, cs, {4, 4});
  }
  Netlist build(std::string_view text, const std::string& settings = "") const {
    return build(text, parse_yaml(settings, "c.yaml"));
  }
  static std::string ring_with(const std::string& old, const std::string& fresh) {
    return std::string{ring}.replace(ring.find(old), old.size(), fresh);
  }
  auto refuses_edit(const std::string& old, const std::string& fresh,
                    const std::vector<std::string>& parts) const {
    return refuses([&] { build(ring_with(old, fresh)); }, parts);
  }
  auto refuses_setting(const std::string& settings, const std::vector<std::string>& parts) const {
    return refuses([&] { build(ring, settings); }, parts);
  }

 private:
  Registry registry_ = descriptor_only_kinds();
};

inline const Instance& module_named(const Netlist& netlist, const std::string& name) {
  return netlist.modules.at(std::ranges::find(netlist.modules, name, &Instance::name) -
                            netlist.modules.begin());
}

/// Each net of a port, with its delay.
inline std::string feeding(const Netlist& netlist, const std::string& module, const std::string& port) {
  std::vector<std::string> nets;
  for (const std::size_t net : module_named(netlist, module).ports.at(port))
    nets.push_back(fmt::format("{}@{}", netlist.nets[net].name, netlist.nets[net].delay.count));
  return joined(nets, " ");
}

}  // namespace tapline::testing
