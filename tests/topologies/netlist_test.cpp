#include <random>

#include "tests/support/sandbox.hpp"
#include "tests/topologies/netlist_fixture.hpp"

namespace tapline::testing {
namespace {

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
