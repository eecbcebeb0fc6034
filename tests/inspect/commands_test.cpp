#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "modules/core/resource.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sandbox.hpp"
#include "topologies/config/text.hpp"
#include "topologies/config/yaml.hpp"

namespace tapline::testing {
namespace {

constexpr const char* small_config = "topology: mann\nscript: [{learn: ABCDE}, {recall: AB, noise: 0.05}]\n";

::testing::AssertionResult holds(const std::string& text, const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos)
      return ::testing::AssertionFailure() << part << " is not in:\n" << text.substr(0, 3000);
  }
  return ::testing::AssertionSuccess();
}

class InspectTest : public ::testing::Test, public Sandbox {
 protected:
  InspectTest() { write("c.yaml", small_config); }

  std::string output_of(const std::vector<std::string>& arguments) const {
    const ProcessResult ran = tapline(arguments);
    EXPECT_EQ(ran.status, 0) << ran.err;
    return ran.out;
  }

  std::string refusal_of(const std::vector<std::string>& arguments) const {
    const ProcessResult ran = tapline(arguments);
    EXPECT_EQ(ran.status, 2) << ran.err;
    EXPECT_EQ(ran.out, "");
    return ran.err;
  }

  /// Returns the resolved config, having run both it and the original.
  std::string expect_resolved_runs_the_same(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"check", "--resolved"});
    std::string resolved = output_of(arguments);
    arguments[0] = "run";
    arguments[1] = "--json";
    const auto original = nlohmann::json::parse(output_of(arguments));
    const Sandbox elsewhere;
    const auto again = elsewhere.result(resolved);
    for (const char* key : {"cycles", "recalls", "modules"})
      EXPECT_EQ(again.at(key), original.at(key)) << resolved;
    EXPECT_EQ(elsewhere.tapline({"check", "--resolved", "config.yaml"}).out, resolved);
    return resolved;
  }

  /// What python3-jsonschema says of each file: `1` for valid and `0` for not.
  std::string verdicts(const std::string& schema, const std::vector<std::string>& files) const {
    std::vector<std::string> arguments{source_path("tests/inspect/validate.py"),
                                       write("schema.json", schema)};
    for (const std::string& text : files) arguments.push_back(write(std::to_string(arguments.size()), text));
    const ProcessResult ran = run_process("/usr/bin/python3", arguments);
    EXPECT_EQ(ran.status, 0) << ran.err;
    return ran.out;
  }
};

TEST_F(InspectTest, CheckSummarisesOrRefuses) {
  EXPECT_TRUE(holds(output_of({"check", "c.yaml", "--set", "delays=[1,9]"}),
                    {"c.yaml: ok", "modules         6\n", "longest delay   9\n", "CS 11x11"}));
  EXPECT_TRUE(
      holds(refusal_of({"check", "c.yaml", "--set", "networks=4000000000"}), {"limit of 10000 modules"}));
  EXPECT_TRUE(
      holds(refusal_of({"check", "c.yaml", "--set", "networks=5", "--set", "delays=[1,2]"}), {"agree"}));
  write("c.yaml", std::string{small_config} + "set: {networks: 3}\n");
  const ProcessResult overruled = tapline({"check", "c.yaml", "--set", "delays=[1,2]"});
  EXPECT_EQ(overruled.status, 0);
  EXPECT_TRUE(holds(overruled.err, {"warning: c.yaml:3:17", "overruled"}));
}

TEST_F(InspectTest, ATopologyCanBeInspectedByItself) {
  write("designs/mine.yaml", std::string{*find_resource(shipped_topologies(), "mann.yaml")});
  EXPECT_TRUE(
      holds(output_of({"check", "designs/mine.yaml", "--set", "networks=2"}), {"modules         6\n"}));
  EXPECT_TRUE(holds(output_of({"draw", "designs/mine.yaml"}), {">mine<", ">net_3<"}));
}

TEST_F(InspectTest, AResolvedConfigRunsTheSameElsewhere) {
  write("runs/design/t.yaml", std::string{*find_resource(shipped_topologies(), "mann.yaml")});
  write("runs/words.txt", "REFEREE");
  write("runs/lines.txt", "ABC\nXYZ\n");
  write("runs/energy.yaml", "add: 2\n");
  write("runs/c.yaml", R"(topology: design/t.yaml
set: {net: {lanes: 4}, net_2.lanes: 64, net_3.vigilance: 0.9, line_1.steps: 1, line.bus: $each}
clock: 2.5 ns
energy: energy.yaml
sequences: {file: "0123", font: {text_file: words.txt}}
script:
  - learn: {slice: font}
  - learn: {lines: lines.txt}
  - &cue {recall: [R, null, F], noise: 0.1, steps: 010}
  - {<<: *cue, recall: X}
)");
  const std::string resolved = expect_resolved_runs_the_same(
      {"runs/c.yaml", "--set", "delays=[1,2,5]", "--set", "seed=7", "--set", "vote.confidence=0.5"});
  EXPECT_TRUE(
      holds(resolved, {"pipeline: 8", "confidence: 1/2", "net_3.us_vigilance: 0.9", "agreement: 0.9"}));
  EXPECT_EQ(resolved.find("energy.yaml"), std::string::npos);
}

TEST_F(InspectTest, AResolvedConfigKeepsMixedKindsAndStillRewires) {
  expect_resolved_runs_the_same(
      {"c.yaml", "--set", "net_2.kind=dystal", "--set", "net.recall_threshold=0.6"});
  write("r.yaml", expect_resolved_runs_the_same({"c.yaml"}));
  EXPECT_TRUE(holds(output_of({"check", "r.yaml", "--set", "networks=7"}), {"longest delay   7\n"}));
}

TEST_F(InspectTest, DrawShowsEveryModuleOfASmallDesign) {
  EXPECT_EQ(output_of({"draw", "c.yaml", "--set", "delays=[1,2,7]", "-o", "a picture.SVG"}), "");
  EXPECT_TRUE(holds(read("a picture.SVG"), {"<svg", ">gate<", ">line_3<", "steps: 7", ">net_2<", ">vote<"}));
  output_of({"draw", "c.yaml", "-o", "n.png"});
  EXPECT_TRUE(read("n.png").starts_with("\x89PNG"));
  output_of({"draw", "c.yaml", "-o", "n.dot"});
  EXPECT_TRUE(holds(read("n.dot"), {"digraph", R"("line_2":p1:e -> "net_2":p0:w)"}));
  EXPECT_TRUE(holds(refusal_of({"draw", "c.yaml", "-o", "c.yaml"}), {".svg"}));
  EXPECT_EQ(tapline({"draw", "c.yaml", "-o", "no folder/n.svg"}).status, 3);
}

TEST_F(InspectTest, DrawFoldsALongArray) {
  const std::string picture = output_of({"draw", "c.yaml", "--set", "networks=64"});
  EXPECT_TRUE(holds(picture, {">net_2<", "net_3 … net_63", "61 × mcpn", "steps: 3 … 63", ">net_64<"}));
  EXPECT_EQ(picture.find("net_30"), std::string::npos);
}

TEST_F(InspectTest, DrawKeepsAUsersTextAsText) {
  const std::string name = R"(<b>"x" & \G ]]>)";
  write(name + ".yaml",
        "modules: {graph: {kind: mcpn}}\nconnections: [cs -> graph.cs, us -> graph.us, graph.out -> sets]");
  write("c.yaml", "topology: '" + name + ".yaml'\nscript: [{learn: AB}]");
  const ProcessResult text = run_process(
      "/usr/bin/python3",
      {"-c", "import sys, xml.etree.ElementTree as t; print(*t.parse(sys.stdin).getroot().itertext())"},
      {.input = output_of({"draw", "c.yaml"})});
  EXPECT_TRUE(holds(text.out, {name, "graph"})) << text.err;
}

TEST_F(InspectTest, KindsComeFromTheDescriptors) {
  EXPECT_TRUE(holds(output_of({"kinds"}), {"delay_line ", "input_gate ", "mcpn ", "set_comparator "}));
  EXPECT_TRUE(
      holds(output_of({"kinds", "MCPN"}), {"answers", "as vigilance", "1..262144 pixels", "neurons"}));
  EXPECT_TRUE(holds(refusal_of({"kinds", "mpcn"}), {"did you mean 'mcpn'?"}));
}

TEST_F(InspectTest, TheReferencePageIsCurrent) {
  EXPECT_TRUE(output_of({"kinds", "--markdown"}) == read_file(source_path("docs/kinds.md")))
      << "run: tapline kinds --markdown > docs/kinds.md";
}

TEST_F(InspectTest, ExamplesAreListedAndCopiedWithWhatTheyNeed) {
  const std::string listing = output_of({"examples"});
  for (const Resource& example : shipped_configs()) {
    const Sandbox empty;
    const std::string name{example.name};
    EXPECT_TRUE(holds(listing, {stem_of(name) + " "}));
    EXPECT_EQ(empty.tapline({"examples", stem_of(name)}).status, 0);
    EXPECT_EQ(empty.read(name), read_file(source_path("configs/" + name)));
    const Node config = parse_yaml(example.text, name);
    for (const Node& value : config.children)
      EXPECT_TRUE(!value.text.ends_with(".yaml") || empty.has(value.text)) << name;
  }
  output_of({"examples", "--topology", "mann"});
  output_of({"check", "c.yaml", "--set", "topology=mann.yaml"});
}

TEST_F(InspectTest, AnExampleNeverReplacesAUsersFile) {
  EXPECT_EQ(output_of({"examples", "referee"}), "referee.yaml\n");
  EXPECT_EQ(output_of({"examples", "referee.yaml"}), "referee.yaml\n");
  write("referee.yaml", "mine");
  EXPECT_TRUE(holds(refusal_of({"examples", "referee"}), {"referee.yaml is already here"}));
  EXPECT_EQ(read("referee.yaml"), "mine");
  write("tongue-twister.yaml", "mine");
  EXPECT_TRUE(holds(tapline({"examples", "sweep-networks"}).err,
                    {"will use the tongue-twister.yaml that is already here"}));
  EXPECT_EQ(read("tongue-twister.yaml"), "mine");
  EXPECT_TRUE(holds(refusal_of({"examples", "refere"}), {"did you mean 'referee'?"}));
}

TEST_F(InspectTest, TheSchemaAcceptsAllThatIsShipped) {
  std::vector<std::string> configs{
      output_of({"check", "c.yaml", "--resolved"}),
      std::string{small_config} + "set: {delays: [1, 4], net: {lanes: 4}, net_2.lanes: $each}",
      std::string{small_config} + "set: {net.kind: delay_line, net.steps: 2}"};
  std::vector<std::string> sweeps{"{base: c.yaml, vary: {}, smaple: 3}"};
  for (const Resource& file : shipped_configs())
    (parse_yaml(file.text, "").find("vary") == nullptr ? configs : sweeps).emplace_back(file.text);
  EXPECT_EQ(verdicts(output_of({"schema", "--sweep"}), sweeps), "0" + std::string(sweeps.size() - 1, '1'));
  EXPECT_EQ(verdicts(output_of({"schema"}), configs), std::string(configs.size(), '1'));
  std::vector<std::string> topologies;
  for (const Resource& file : shipped_topologies()) topologies.emplace_back(file.text);
  topologies.emplace_back("{modules: {a: {kind: mcpn, lane: 1}}, connections: []}");
  EXPECT_EQ(verdicts(output_of({"schema", "--topology"}), topologies),
            std::string(topologies.size() - 1, '1') + "0");
}

TEST_F(InspectTest, TheSchemaRefusesTypos) {
  std::vector<std::string> configs{"topology: mann", "{topology: man, script: []}",
                                   "{topology: t.yaml, script: [], set: {net.lane: 1}}",
                                   "{topology: {modules: {a: {kind: mpcn}}, connections: []}, script: []}"};
  for (const char* line :
       {"sed: 1", "seed: -1", "clock: 1", "patterns: leters", "patterns: {flie: x.npy}", "set: {netwroks: 3}",
        "set: {net.lane: 3}", "set: {net.lanes: 0}", "set: {net.steps: 1}", "set: {net: {lanes: many}}",
        "set: {net_2.similarity: person}", "set: {net.kind: mpcn}"})
    configs.push_back(std::string{small_config} + line);
  for (const char* entry : {"{lern: AB}", "{learn: AB, steps: 2}", "{learn: AB, recall: A}",
                            "{recall: A, noise: 5}", "{learn: {rnage: 0..3}}", "{learn: AB, end: opne}"})
    configs.push_back(std::string{"topology: mann\nscript:\n- "} + entry);
  EXPECT_EQ(verdicts(output_of({"schema"}), configs), std::string(configs.size(), '0'));
}

}  // namespace
}  // namespace tapline::testing
