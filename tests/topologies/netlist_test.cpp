#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "modules/core/text.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sandbox.hpp"
#include "topologies/config/yaml.hpp"
#include "topologies/netlist/topology.hpp"

namespace tapline::testing {
namespace {

/// Kinds that exist only as descriptors: building a netlist must need nothing more.
Registry paper_kinds() {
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
  registry.add({.name = "tagging", .ports = network, .provides = [](const Parameters&) { return "places"; }});
  registry.add({"vote", "", comparator, {fraction_parameter("confidence", {1, 1}, ""), agreement}});
  registry.add({.name = "place_vote", .ports = comparator, .needs = "places"});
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
  Registry registry_ = paper_kinds();
};

const Instance& module_named(const Netlist& netlist, const std::string& name) {
  return netlist.modules.at(std::ranges::find(netlist.modules, name, &Instance::name) -
                            netlist.modules.begin());
}

/// Each net of a port, with its delay.
std::string feeding(const Netlist& netlist, const std::string& module, const std::string& port) {
  std::vector<std::string> nets;
  for (const std::size_t net : module_named(netlist, module).ports.at(port))
    nets.push_back(fmt::format("{}@{}", netlist.nets[net].name, netlist.nets[net].delay.count));
  return joined(nets, " ");
}

TEST_F(NetlistTest, ExpandsArraysAndWiresThem) {
  const Netlist netlist = build(ring);
  EXPECT_EQ(joined(names_of(netlist.modules), " "), "gate line_1 line_2 line_3 net_1 net_2 net_3 vote");
  EXPECT_EQ(feeding(netlist, "line_3", "in"), "gate.out@0");
  EXPECT_EQ(feeding(netlist, "net_2", "cs"), "line_2.out@2");
  EXPECT_EQ(feeding(netlist, "vote", "in"), "net_1.out@1 net_2.out@2 net_3.out@3");
  EXPECT_EQ(netlist.nets[netlist.us].sinks.size(), 3U);
  EXPECT_EQ(netlist.nets[*netlist.out].name, "gate.out");
  EXPECT_FALSE(netlist.sets);
  EXPECT_EQ(netlist.longest_delay, Steps{3});
  EXPECT_EQ(netlist.delays_in_line, 1U);
}

TEST_F(NetlistTest, TheOnlyComparatorGivesTheAnswer) {
  const Netlist netlist = build(ring);
  ASSERT_TRUE(netlist.answer);
  EXPECT_EQ(netlist.nets[*netlist.answer].name, "vote.out");
  const std::string two = ring_with("  vote:", "  other: {kind: memory}\n  second: {kind: vote}\n  vote:") +
                          "  - us -> other.cs, other.us\n  - other.out -> second.in\n";
  EXPECT_FALSE(build(two).answer);
}

TEST_F(NetlistTest, SettingsRewire) {
  EXPECT_EQ(build(ring, "networks: 5").modules.size(), 12U);
  EXPECT_EQ(feeding(build(ring, "delays: [7, 1..2]"), "vote", "in"), "net_1.out@7 net_2.out@1 net_3.out@2");
  EXPECT_EQ(feeding(build(ring, "delays: 4"), "vote", "in"), "net_1.out@4");
  EXPECT_EQ(build(ring, "{networks: 2, delays: [1, 5]}").longest_delay, Steps{5});
}

TEST_F(NetlistTest, ASettingIsNeverIgnoredInSilence) {
  EXPECT_TRUE(refuses_setting("networks: 5\ndelays: [1, 2]", {"c.yaml:2:9", "lists 2", "'networks: 5'"}));
  EXPECT_TRUE(build(ring, "{networks: 2, delays: [1, 5]}").warnings.empty());
  EXPECT_EQ(joined(build(ring_with("1..$networks", "[1, 2]"), "networks: 5").warnings),
            "c.yaml:1:11: setting 'networks' has no effect, since nothing here uses $networks");
}

TEST_F(NetlistTest, TheMoreSpecificSettingWins) {
  const Netlist netlist =
      build(ring, "{net_2.lanes: 2, net: {lanes: 32}, line.steps: 9, net_3.lanes: $each}");
  EXPECT_EQ(module_named(netlist, "net_1").parameters.whole("lanes"), 32U);
  EXPECT_EQ(module_named(netlist, "net_2").parameters.whole("lanes"), 2U);
  EXPECT_EQ(module_named(netlist, "net_3").parameters.whole("lanes"), 3U);
  EXPECT_EQ(feeding(netlist, "net_1", "cs"), "line_1.out@9");
}

TEST_F(NetlistTest, ASettingMayReplaceAKind) {
  const Netlist netlist = build(ring, "{net.kind: tagging, vote.kind: place_vote}");
  EXPECT_EQ(module_named(netlist, "vote").kind->name, "place_vote");
  EXPECT_TRUE(refuses_setting("{net.kind: tagging, net_2.kind: memory, vote.kind: place_vote}",
                              {"t.yaml:14:5", "needs answers that carry places", "'net_2' (memory)"}));
  EXPECT_TRUE(refuses_setting("{net.kind: tagging, net.lanes: 4}", {"c.yaml:1:21", "no parameter 'lanes'"}));
}

TEST_F(NetlistTest, DefaultsFollowOtherParameters) {
  const auto agreement = [&](const std::string& settings) {
    return module_named(build(ring, settings), "vote").parameters.real("agreement");
  };
  EXPECT_EQ(agreement("{net.vigilance: 0.9, net_2.us_vigilance: 0.8}"), 0.8);
  EXPECT_EQ(agreement("{net.vigilance: 0.9}"), 0.9);
  EXPECT_EQ(agreement("{net.vigilance: 0.9, vote.agreement: 0.95}"), 0.95);
  EXPECT_EQ(agreement("{net.kind: tagging}"), 1);
}

TEST_F(NetlistTest, RefusesBadSettingsWhereTheyWereWritten) {
  const std::vector<std::vector<std::string>> cases{
      {"netwroks: 5", "c.yaml:1:1", "did you mean 'networks'?"},
      {"lanes: 5", "did you mean 'net.lanes'?"},
      {"nets.lanes: 5", "did you mean 'net.lanes'?"},
      {"net.lane: 5", "c.yaml:1:1", "did you mean 'lanes'?"},
      {"net_4.lanes: 5", "net_1 to net_3"},
      {"net: 5", "net.PARAMETER"},
      {"networks: many", "c.yaml:1:11: networks: expected a whole number", "found 'many'"},
      {"net_2.for_each: 1..2", "whole array"},
      {"net.lanes: 65", "c.yaml:1:12: net.lanes:", "from 1 to 64"},
      {"net.lanes:", "c.yaml:1:1", "no value"},
      {"net.lanes: 1\nnet: {lanes: 2}", "c.yaml:2:7", "set twice"},
      {"{net.lanes: 1, net: {lanes: 2}}", "c.yaml:1:22", "set twice"},
      {"net.kind: memroy", "did you mean 'memory'?"},
      {"net_2.lanes: 13", "t.yaml:7:3: net_2: unlucky"},
      {"delays: [1, 0]", "c.yaml:1:13: delays", "line_2.steps", "from 1 to 1000"},
      {"delays: []", "c.yaml:1:9", "empty"},
      {"delays: [[1]]", "c.yaml:1:10"},
      {"networks: 0", "c.yaml:1:11: networks", "empty"},
      {"networks: 2.5", "c.yaml:1:11: networks", "whole number"},
      {"networks: 5000000000", "c.yaml:1:11: networks", "limit of 10000 modules"},
      {"{networks: 6000, line.steps: 1}", "c.yaml:1:12", "limit of 10000 modules"},
      {"[networks]", "c.yaml:1:1", "expected a map"}};
  for (const auto& row : cases) EXPECT_TRUE(refuses_setting(row[0], {row.begin() + 1, row.end()})) << row[0];
}

TEST_F(NetlistTest, RefusesAnImpossibleDesign) {
  const std::vector<std::vector<std::string>> cases{
      {"line.out -> net.cs", "gate.out -> net.cs", "t.yaml:15:5", "no delay",
       "gate -> net_1 -> vote -> gate"},
      {"us -> net.us", "us -> net_1.us, net_3.us", "t.yaml:7:3", "nothing drives the input 'net_2.us'"},
      {"gate.out -> out", "cs -> net_2.us", "t.yaml:16:5", "two drivers: 'us' (line 13) and 'cs'"},
      {"gate.out -> out", "line.out -> out", "'out' has two drivers"},
      {"gate.out -> out", "net_1.out -> sets", "t.yaml:16:5", "one consumer"},
      {"  - gate.out -> out", "", "t.yaml:9:1", "no output"},
      {"net.out -> vote.in", "line.out -> vote.in", "carries tokens, but 'vote.in' takes answers"},
      {"memory, for_each: $delays", "memory, for_each: [1]", "t.yaml:12:5",
       "has 3 members and 'net.cs' has 1"},
      {"-> vote.in", "-> vtoe.in", "t.yaml:14:5", "did you mean 'vote'?"},
      {"gate.feedback", "gate.feedbak", "did you mean 'feedback'?"},
      {"us -> net.us", "net.us -> us", "belongs on the right"},
      {"us -> net.us", "us -> net", "net.PORT"},
      {"us -> net.us", "us -> net_4.us", "net_1 to net_3"},
      {"us -> net.us", "us => net.us", "t.yaml:13:5", "expected a connection"},
      {"-> out", "-> outt", "did you mean 'out'?"},
      {"$networks", "$network", "t.yaml:3:11", "did you mean '$networks'?"},
      {"networks: 3", "networks: $delays", "no earlier parameter"},
      {"2/3", "$each", "for_each"},
      {"confidence", "confidense", "t.yaml:8:22", "did you mean 'confidence'?"},
      {"{kind: gate}", "{knid: gate}", "did you mean 'kind'?"},
      {"connections:", "conections:", "did you mean 'connections'?"},
      {"  vote:", "  net_2:", "t.yaml:8:3", "both a module and a member"}};
  for (const auto& row : cases)
    EXPECT_TRUE(refuses_edit(row[0], row[1], {row.begin() + 2, row.end()})) << row[1];
  for (const std::string name : {"my vote", "'a:b'", "v[0]", "a.b", "2nd", "vöte", "clk", "out"})
    EXPECT_TRUE(refuses_edit("  vote:", "  " + name + ":", {"t.yaml:8:3", "cannot name a module"})) << name;
}

TEST_F(NetlistTest, InfersFrameSizes) {
  const Netlist alone = build(
      "{modules: {tap: {kind: line}, net: {kind: memory}}, "
      "connections: [tap.out -> net.cs, net.out -> sets, cs -> tap.in, us -> net.us]}",
      Node{}, {9, 2});
  EXPECT_EQ(alone.nets[module_named(alone, "tap").ports.at("out")[0]].shape, (Shape{9, 2}));
  EXPECT_EQ(alone.nets[*alone.sets].shape, (Shape{4, 4}));
  EXPECT_TRUE(
      refuses([&] { build(ring, Node{}, {9, 2}); }, {"t.yaml:15:5", "4x4", "'gate.feedback'", "9x2"}));
  EXPECT_TRUE(refuses([&] { build("{modules: {a: {kind: line}}, connections: [a.out -> a.in, cs -> out]}"); },
                      {"'a.out' has no frame size"}));
}

TEST_F(NetlistTest, ChainsAnArrayIntoATappedLine) {
  const std::string tapped =
      ring_with("gate.out -> line.in", "gate.out -> line_first.in\n  - line.out -> line_next.in") +
      "  - line_last.out -> answer\n";
  const Netlist netlist = build(tapped, "delays: [1, 1, 3]");
  EXPECT_EQ(feeding(netlist, "line_3", "in"), "line_2.out@2");
  EXPECT_EQ(feeding(netlist, "vote", "in"), "net_1.out@1 net_2.out@2 net_3.out@5");
  EXPECT_EQ(netlist.nets[*netlist.answer].name, "line_3.out");
  EXPECT_EQ(build(tapped, "networks: 1").delays_in_line, 1U);
  EXPECT_EQ(build(tapped, "{networks: 4999, line.steps: 1}").delays_in_line, 4999U);
}

TEST_F(NetlistTest, SeveralConnectionsFeedOnePortArray) {
  const std::string mixed =
      ring_with("  vote:", "  other: {kind: tagging}\n  vote:") +
      "  - line_$networks.out -> other.cs\n  - us -> other.us\n  - other.out -> vote.in\n";
  EXPECT_EQ(feeding(build(mixed, "networks: 2"), "vote", "in"), "net_1.out@1 net_2.out@2 other.out@2");
}

TEST_F(NetlistTest, DelaysAreTheLongestPathsOfRandomGraphs) {
  std::mt19937 random{3};
  for (int round = 0; round < 50; ++round) {
    // Stage n mixes some earlier stages and delays them. The last stage feeds back into the first.
    constexpr std::size_t stages = 8;
    std::vector<std::uint64_t> longest(stages);
    std::string modules;
    std::vector<std::string> connections{"cs -> m0.in", "d7.out -> m0.in", "d7.out -> out"};
    for (std::size_t stage = 0; stage < stages; ++stage) {
      for (std::size_t earlier = 0; earlier < stage; ++earlier) {
        if (earlier != 0 && random() % 2 == 0) continue;
        connections.push_back(fmt::format("d{}.out -> m{}.in", earlier, stage));
        longest[stage] = std::max(longest[stage], longest[earlier]);
      }
      const std::uint64_t steps = 1 + random() % 9;
      longest[stage] += steps;
      modules.insert(0, fmt::format("m{0}: {{kind: mix}}, d{0}: {{kind: line, steps: {1}}}, ", stage, steps));
      connections.push_back(fmt::format("m{0}.out -> d{0}.in", stage));
    }
    std::ranges::shuffle(connections, random);
    const Netlist netlist =
        build(fmt::format("modules: {{{}}}\nconnections:\n- {}", modules, joined(connections, "\n- ")));
    for (std::size_t stage = 0; stage < stages; ++stage)
      ASSERT_EQ(feeding(netlist, fmt::format("d{}", stage), "out"),
                fmt::format("d{}.out@{}", stage, longest[stage]));
    ASSERT_EQ(netlist.longest_delay.count, std::ranges::max(longest));
  }
}

TEST_F(NetlistTest, ParametersCannotMultiplyWithoutLimit) {
  for (const std::string form : {"$p{0}$p{0}", "[$p{0}, $p{0}]"}) {
    std::string parameters = "  p0: 1\n";
    for (int level = 1; level < 60; ++level)
      parameters += fmt::format(fmt::runtime("  p{1}: " + form + "\n"), level - 1, level);
    EXPECT_TRUE(refuses_edit("  networks", parameters + "  networks", {"the limit of"}));
  }
}

/// `text` as the local topology `name`.
std::string local(const std::string& name, std::string_view text) {
  return fmt::format("  {}: {}\n", name, emit_yaml(parse_yaml(text, ""), true));
}

/// A ring, or a core with no use for `networks` and `delays`, between the two halves of a coder.
std::string coded() {
  return R"(parameters: {core: ring, networks: 3, delays: 1..$networks}
modules:
  coder: {kind: coder}
  core: {topology: $core, networks: $networks, delays: $delays}
connections:
  - cs -> coder.cs
  - us -> coder.us
  - coder.us_code -> core.us
  - coder.cs_code -> core.cs
  - core.out -> coder.out_code
  - coder.out -> out
topologies:
  tracker:
    parameters: {networks: 1, delays: 1..$networks}
    modules: {tap: {kind: line}}
    connections: [cs -> tap.in, tap.out -> out]
)" + local("ring", ring);
}

TEST_F(NetlistTest, NetsPassThroughABlockAndTheHalvesOfAModule) {
  const Netlist netlist = build(coded());
  EXPECT_EQ(joined(names_of(netlist.modules), " "),
            "coder core.gate core.line_1 core.line_2 core.line_3 core.net_1 core.net_2 core.net_3 core.vote");
  EXPECT_EQ(module_named(netlist, "core.net_2").group, "core.net");
  EXPECT_EQ(feeding(netlist, "core.gate", "external"), "coder.cs_code@0");
  EXPECT_EQ(feeding(netlist, "core.net_2", "cs"), "core.line_2.out@2");
  EXPECT_EQ(feeding(netlist, "coder", "out_code"), "core.gate.out@0");
  EXPECT_EQ(netlist.nets[netlist.answer.value()].name, "core.vote.out");
  EXPECT_EQ(netlist.longest_delay, Steps{3});
  EXPECT_EQ(netlist.blocks.at(0).topology, "ring");
  EXPECT_EQ(netlist.nets[netlist.blocks.at(0).ports.at("us")].name, "coder.us_code");
}

TEST_F(NetlistTest, SettingsReachIntoABlockWithoutFalseWarnings) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"networks: 5", "1 2 3 4 5"},
      {"delays: [1, 2, 5, 7]", "1 2 5 7"},
      {"{networks: 2, delays: [1, 5]}", "1 5"},
      {"core.networks: 2", "1 2"},
      {"core: {networks: 4}", "1 2 3 4"},
      {"core.delays: [4, $networks]", "4 3"},
      {"{core: ring, core.line.steps: 1$each, core.line_2: {steps: 9}}", "11 9 13"},
      {"core: {line: {steps: 4}}", "4 4 4"}};
  for (const auto& [settings, expected] : cases) {
    const Netlist netlist = build(coded(), settings);
    std::vector<std::string> delays;
    for (const std::size_t net : module_named(netlist, "core.vote").ports.at("in"))
      delays.push_back(std::to_string(netlist.nets[net].delay.count));
    EXPECT_EQ(joined(delays, " "), expected) << settings;
    EXPECT_EQ(joined(netlist.warnings), "") << settings;
  }
}

TEST_F(NetlistTest, ASettingForABlockIsNeverIgnoredInSilence) {
  const auto warnings = [&](const std::string& settings) {
    return joined(build(coded(), settings).warnings);
  };
  EXPECT_EQ(warnings("{core: tracker, core.tap.steps: 2}"), "");
  for (const std::string key : {"networks", "delays", "core.networks", "core.delays"}) {
    EXPECT_EQ(warnings(key + ": 2\ncore: tracker"),
              fmt::format("c.yaml:1:{}: setting '{}' has no effect, since nothing here uses ${}",
                          key.size() + 3, key, local_name(key)));
  }
  EXPECT_NE(warnings("{delays: [1, 2], core.networks: 3}").find("'delays' has no effect"), std::string::npos);
  const std::vector<std::vector<std::string>> cases{
      {"core.networks: 5\ncore.delays: [1, 2]", "c.yaml:2:14", "lists 2", "'core.networks: 5'"},
      {"core.netwroks: 5", "c.yaml:1:1", "'core' (ring)", "did you mean 'networks'?"},
      {"net.lanes: 5", "did you mean 'core.net.lanes'?"},
      {"core.net.lane: 5", "c.yaml:1:1", "'core.net_1' (memory)", "did you mean 'lanes'?"},
      {"core.net_4.lanes: 5", "net_1 to net_3"},
      {"core.net.lanes: 65", "c.yaml:1:17: core.net.lanes:", "from 1 to 64"},
      {"core: rign", "c.yaml:1:7", "did you mean 'ring'?"},
      {"{networks: 5000, core.line.steps: 1}", "c.yaml:1:12", "limit of 10000 modules"}};
  for (const auto& row : cases)
    EXPECT_TRUE(refuses([&] { build(coded(), row[0]); }, {row.begin() + 1, row.end()})) << row[0];
}

constexpr std::string_view branches = R"(topologies:
  branch:
    ports: {inputs: [in, us], outputs: [out]}
    parameters: {delay: 1}
    modules: {tap: {kind: line, steps: $delay}, net: {kind: memory}}
    connections: [in -> tap.in, tap.out -> net.cs, us -> net.us, net.out -> out]
modules:
  gate: {kind: gate}
  arm: {topology: branch, for_each: [2, 5], delay: $each, net: {lanes: 4}}
  vote: {kind: vote}
connections:
  - cs -> gate.external
  - gate.out -> arm.in, out
  - us -> arm.us
  - arm.out -> vote.in
  - vote.out -> gate.feedback
)";

TEST_F(NetlistTest, ABlockMayDeclareItsPortsAndBeAnArray) {
  const Netlist netlist = build(branches, "arm_2.net.lanes: 2");
  EXPECT_EQ(feeding(netlist, "vote", "in"), "arm_1.net.out@2 arm_2.net.out@5");
  EXPECT_EQ(module_named(netlist, "arm_1.net").parameters.whole("lanes"), 4U);
  EXPECT_EQ(module_named(netlist, "arm_2.net").parameters.whole("lanes"), 2U);
  EXPECT_EQ(feeding(build(branches, "arm.delay: 1$each"), "vote", "in"), "arm_1.net.out@12 arm_2.net.out@15");
  // What the topology wrote for the kind that a setting replaces is dropped.
  EXPECT_EQ(module_named(build(branches, "arm.net.kind: memory"), "arm_1.net").parameters.whole("lanes"), 4U);
  EXPECT_EQ(module_named(build(branches, "arm.net.kind: tagging"), "arm_1.net").kind->name, "tagging");
}

TEST_F(NetlistTest, ASettingMaySwapAKindAndATopology) {
  const Netlist split = build(ring,
                              "line_2.topology: {ports: {inputs: in, outputs: out}, connections: "
                              "[in -> a.in, a.out -> out], modules: {a: {kind: line, steps: 7}}}");
  EXPECT_EQ(feeding(split, "net_2", "cs"), "line_2.a.out@7");
  const Netlist whole =
      build("{modules: {a: {topology: mann, networks: 2}}, connections: [cs -> a.in, a.out -> out]}",
            "a.kind: line");
  EXPECT_EQ(feeding(whole, "a", "out"), "a.out@1");
}

TEST_F(NetlistTest, ChecksADesignThroughItsLevels) {
  const std::vector<std::vector<std::string>> cases{
      {"tap.out -> net.cs", "in -> net.cs", "t.yaml:16:5", "no delay", "gate -> arm_1.net -> vote -> gate"},
      {"  - us -> arm.us\n", "", "t.yaml:9:3", "nothing drives the input 'arm_1.us'"},
      {"us -> arm.us", "us, cs -> arm.us", "t.yaml:14:5", "'arm_1.us' has two drivers"},
      {"net.out -> out", "tap.out -> out", "t.yaml:15:5", "'arm_1.tap.out' carries tokens"},
      {", net.out -> out", "", "t.yaml:3:12", "nothing drives the output 'out'"},
      {"arm.us", "arm.uss", "t.yaml:14:5", "'arm_1' (branch) has no input port", "did you mean 'us'?"},
      {"us -> arm.us", "arm.us -> out", "belongs on the right"},
      {"[in, us]", "[in, us, tap]", "t.yaml:5:", "a port has that name"},
      {"[in, us]", "[in, out]", "t.yaml:3:", "two ports named 'out'"},
      {"delay: $each", "dealy: $each", "t.yaml:9:45", "did you mean 'delay'?"},
      {"lanes: 4", "lane: 4", "t.yaml:9:65", "did you mean 'lanes'?"},
      {"topology: branch", "topolgy: branch", "did you mean 'topology'?"},
      {"topology: branch", "topology: branch, kind: gate", "t.yaml:9:", "not both"},
      {"modules:\n  gate", "ports: {inputs: in}\nmodules:\n  gate", "only be a module of another"},
      {"{kind: memory}", "{topology: branch}", "t.yaml:5:", "contains itself: branch -> branch"}};
  for (const auto& row : cases) {
    const std::string text = std::string{branches}.replace(branches.find(row[0]), row[0].size(), row[1]);
    EXPECT_TRUE(refuses([&] { build(text); }, {row.begin() + 2, row.end()})) << row[1];
  }
  EXPECT_TRUE(refuses([&] { build(branches, Node{}, {9, 2}); }, {"t.yaml:", "4x4", "9x2"}));
  const std::string wire =
      "{modules: {a: {topology: {modules: {}, connections: [cs -> out]}}}, connections: ";
  EXPECT_TRUE(refuses([&] { build(wire + "[a.out -> a.cs, a.out -> out]}"); }, {"driven only by itself"}));
  EXPECT_TRUE(refuses([&] { build(wire + "[cs -> a.cs, a.sets -> sets]}"); }, {"'a.sets' gives nothing"}));
}

TEST_F(NetlistTest, BlocksCannotNestOrMultiplyWithoutLimit) {
  const auto tower = [](int levels, int width) {
    std::string text = "topologies:\n  t0: {modules: {}, connections: [cs -> out]}\n";
    const auto level = [&](int below) {
      return fmt::format("modules: {{a: {{topology: t{}, for_each: 1..{}}}}}", below, width);
    };
    for (int at = 1; at < levels; ++at)
      text += fmt::format("  t{}: {{{}, connections: [cs -> a.cs, a_1.out -> out]}}\n", at, level(at - 1));
    return text + level(levels - 1) + "\nconnections: [cs -> a.cs, a_1.out -> out]";
  };
  EXPECT_EQ(build(tower(16, 1)).blocks.size(), 16U);
  EXPECT_TRUE(refuses([&] { build(tower(17, 1)); }, {"t.yaml:3:", "limit of 16 levels"}));
  EXPECT_TRUE(refuses([&] { build(tower(16, 9)); }, {"t.yaml:", "limit of 10000 modules"}));
}

TEST(FindTopology, TakesANameAPathOrTheText) {
  const Sandbox sandbox;
  sandbox.write("designs/my ring.yaml", std::string{ring});
  Inputs inputs;
  const auto find = [&](const char* text) {
    return find_topology(parse_yaml(text, sandbox.path("c.yaml")), inputs);
  };
  EXPECT_EQ(find("MANN").name, "mann");
  EXPECT_EQ(find("{modules: {}}").name, "inline");
  EXPECT_EQ(find("designs/my ring.yaml").name, "my ring");
  EXPECT_TRUE(inputs.hashes().contains(sandbox.path("designs/my ring.yaml")));
  EXPECT_TRUE(refuses([&] { find("man"); }, {"c.yaml:1:1", "did you mean 'mann'?"}));
  EXPECT_TRUE(refuses([&] { find("ring.yaml"); }, {"c.yaml:1:1", "No such file"}));
}

}  // namespace
}  // namespace tapline::testing
