// Topologies used as modules of other topologies.
#include "tests/topologies/netlist_fixture.hpp"

namespace tapline::testing {
namespace {

using BlockTest = NetlistTest;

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

TEST_F(BlockTest, NetsPassThroughABlockAndTheHalvesOfAModule) {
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

TEST_F(BlockTest, SettingsReachIntoABlockWithoutFalseWarnings) {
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

TEST_F(BlockTest, ASettingForABlockIsNeverIgnoredInSilence) {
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

TEST_F(BlockTest, ABlockMayDeclareItsPortsAndBeAnArray) {
  const Netlist netlist = build(branches, "arm_2.net.lanes: 2");
  EXPECT_EQ(feeding(netlist, "vote", "in"), "arm_1.net.out@2 arm_2.net.out@5");
  EXPECT_EQ(module_named(netlist, "arm_1.net").parameters.whole("lanes"), 4U);
  EXPECT_EQ(module_named(netlist, "arm_2.net").parameters.whole("lanes"), 2U);
  EXPECT_EQ(feeding(build(branches, "arm.delay: 1$each"), "vote", "in"), "arm_1.net.out@12 arm_2.net.out@15");
  // What the topology wrote for the kind that a setting replaces is dropped.
  EXPECT_EQ(module_named(build(branches, "arm.net.kind: memory"), "arm_1.net").parameters.whole("lanes"), 4U);
  EXPECT_EQ(module_named(build(branches, "arm.net.kind: tagging"), "arm_1.net").kind->name, "tagging");
}

TEST_F(BlockTest, ASettingMaySwapAKindAndATopology) {
  const Netlist split = build(ring,
                              "line_2.topology: {ports: {inputs: in, outputs: out}, connections: "
                              "[in -> a.in, a.out -> out], modules: {a: {kind: line, steps: 7}}}");
  EXPECT_EQ(feeding(split, "net_2", "cs"), "line_2.a.out@7");
  const Netlist whole =
      build("{modules: {a: {topology: mann, networks: 2}}, connections: [cs -> a.in, a.out -> out]}",
            "a.kind: line");
  EXPECT_EQ(feeding(whole, "a", "out"), "a.out@1");
}

TEST_F(BlockTest, ChecksADesignThroughItsLevels) {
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

TEST_F(BlockTest, BlocksCannotNestOrMultiplyWithoutLimit) {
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

}  // namespace
}  // namespace tapline::testing
